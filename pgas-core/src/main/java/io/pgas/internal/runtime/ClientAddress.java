package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.Poller;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;

/** Finds the address to listen on for a client that was given none. */
final class ClientAddress {
    private ClientAddress() {}

    /** Asks the routing table which of this host's addresses leads to a seed. Connecting a UDP socket sends nothing. */
    static String towardSeeds(Settings settings) {
        Poller poller = new Poller(settings.timeout());
        String trouble = "there is none; set PGAS_SEEDS";
        do {
            for (HostAndPort seed : settings.seeds()) {
                try {
                    // A name may also have an address of a family for which this host has no route.
                    for (InetAddress address : InetAddress.getAllByName(seed.host())) {
                        try (DatagramSocket socket = new DatagramSocket()) {
                            socket.connect(new InetSocketAddress(address, seed.port()));
                            InetAddress own = socket.getLocalAddress();
                            return own instanceof Inet6Address
                                    ? "[" + own.getHostAddress() + "]"
                                    : own.getHostAddress();
                        } catch (SocketException unreachable) {
                            trouble = seed + " cannot be reached (" + unreachable.getMessage() + "); check PGAS_SEEDS,"
                                    + " or set PGAS_BIND to the address that the ranks can answer to";
                        }
                    }
                } catch (UnknownHostException unknown) {
                    trouble = "the name " + seed.host()
                            + " does not resolve; correct PGAS_SEEDS, or add it to DNS or /etc/hosts";
                }
            }
        } while (!settings.seeds().isEmpty() && poller.pause());
        throw new PgasException("no address of this host leads to a seed: " + trouble);
    }
}

package io.pgas.aeron.internal;

import io.pgas.PgasException;
import java.net.Inet6Address;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** A host and port as the user wrote them. Only a resolved address ever goes into an Aeron URI, never that text. */
record UdpEndpoint(String host, int port) {
    private static final int MAX_PORT = 65_535;

    UdpEndpoint {
        if (host.isEmpty() || port < 0 || port > MAX_PORT) {
            throw malformed(host + ":" + port);
        }
    }

    static UdpEndpoint parse(String address) {
        int colon = address.lastIndexOf(':');
        try {
            return new UdpEndpoint(
                    address.substring(0, Math.max(0, colon)), Integer.parseInt(address.substring(colon + 1)));
        } catch (NumberFormatException _) {
            throw malformed(address);
        }
    }

    /** Returns the host's address if it needs no look-up. */
    @Nullable
    InetAddress literal() {
        try {
            return InetAddress.ofLiteral(host);
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    boolean isLoopback() {
        InetAddress literal = literal();
        return literal == null ? host.equals("localhost") : literal.isLoopbackAddress();
    }

    /** Returns the Aeron channel for this port at {@code address}. */
    String channel(InetAddress address) {
        String text = address.getHostAddress();
        return "aeron:udp?endpoint=" + (address instanceof Inet6Address ? "[" + text + "]" : text) + ":" + port;
    }

    /** Names the local wildcard of the address's own family, where Aeron would take that of the family which the JVM prefers. */
    String sendingChannel(InetAddress address) {
        return channel(address) + "|interface=" + (address instanceof Inet6Address ? "[::]:0" : "0.0.0.0:0");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    private static PgasException malformed(String address) {
        return new PgasException("'" + address + "' is not an address: write host:port, with a port up to " + MAX_PORT
                + " and an IPv6 host in brackets");
    }
}

package io.pgas.cli.internal.doctor;

import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Checks what Aeron needs. It looks up only the names in the settings, as ranks would, and sends nothing to them. */
final class NetworkChecks {
    /** Aeron's window is no larger than the receive buffer, and half of the longest term may be in flight. */
    private static final int WANTED_BUFFER_BYTES = 512 << 10;

    private static final int LOOKUP_SECONDS = 5;

    private final Settings settings;
    private final Map<String, CompletableFuture<Optional<InetAddress>>> addresses = new LinkedHashMap<>();

    private NetworkChecks(Settings settings) {
        this.settings = settings;
    }

    static List<Finding> all(Settings settings) {
        return new NetworkChecks(settings).all();
    }

    private List<Finding> all() {
        Stream.concat(Stream.of(settings.bind(), settings.advertised(settings.bind())), settings.seeds().stream())
                .forEach(address -> addresses.computeIfAbsent(address.host(), NetworkChecks::lookUp));

        List<Finding> findings = new ArrayList<>(List.of(buffers()));
        addresses.forEach((host, address) -> {
            if (!isLiteral(host)) {
                findings.add(name(host, address.join()));
            }
        });
        if (findings.size() == 1) {
            findings.add(Finding.ok("name resolution", "the settings hold no host name, so ranks look none up"));
        }
        Objects.requireNonNull(addresses.get(settings.bind().host()))
                .join()
                .ifPresent(address -> findings.add(listening(address)));
        return findings;
    }

    /** Asks the kernel for a buffer, because a container often cannot read net.core.rmem_max. */
    private static Finding buffers() {
        try (DatagramChannel socket = DatagramChannel.open()) {
            int granted = socket.setOption(StandardSocketOptions.SO_RCVBUF, WANTED_BUFFER_BYTES)
                    .getOption(StandardSocketOptions.SO_RCVBUF);
            return granted >= WANTED_BUFFER_BYTES
                    ? Finding.ok("socket buffers", "at least " + (WANTED_BUFFER_BYTES >> 10) + " KiB are allowed")
                    : Finding.warn(
                            "socket buffers",
                            "only " + (granted >> 10) + " KiB are allowed, which slows bulk transfers over Aeron",
                            "sysctl -w net.core.rmem_max=4194304 net.core.wmem_max=4194304");
        } catch (IOException failure) {
            return Finding.warn(
                    "socket buffers",
                    "no UDP socket can be opened: " + failure,
                    "allow UDP, or use shared memory only");
        }
    }

    private static Finding name(String host, Optional<InetAddress> resolved) {
        if (resolved.isEmpty()) {
            return Finding.fail(
                    "name resolution",
                    host + " does not resolve within " + LOOKUP_SECONDS + " s",
                    "add it to DNS or /etc/hosts, or give its address in PGAS_SEEDS, PGAS_BIND and PGAS_ADVERTISE");
        }
        String observation = host + " is " + resolved.get().getHostAddress();
        return resolved.get().isLoopbackAddress() && !host.equals("localhost")
                ? Finding.warn(
                        "name resolution",
                        observation + ", which other hosts cannot reach",
                        "correct its line in /etc/hosts, or give the address that other hosts use")
                : Finding.ok("name resolution", observation);
    }

    private Finding listening(InetAddress address) {
        HostAndPort bind = settings.bind();
        String where = bind.port() == 0 ? bind.host() : bind.toString();
        try (DatagramChannel socket = DatagramChannel.open()) {
            socket.bind(new InetSocketAddress(address, bind.port()));
            if (address.isLoopbackAddress()
                    && NetworkInterface.networkInterfaces().noneMatch(NetworkChecks::isLoopbackUp)) {
                throw new IOException("the loopback interface is down");
            }
            return Finding.ok("listening", "UDP can listen on " + where);
        } catch (IOException failure) {
            String observation = "UDP cannot listen on " + where + ": " + failure.getMessage();
            String remedy = address.isLoopbackAddress() && bind.port() == 0
                    ? "ip link set lo up; ranks that share memory do not need it"
                    : "set PGAS_BIND to an address of this host and a free port";
            return settings.networked()
                    ? Finding.fail("listening", observation, remedy)
                    : Finding.warn("listening", observation, remedy);
        }
    }

    private static CompletableFuture<Optional<InetAddress>> lookUp(String host) {
        return CompletableFuture.supplyAsync(
                        () -> resolve(host),
                        task -> Thread.ofPlatform().daemon().start(task))
                .completeOnTimeout(Optional.empty(), LOOKUP_SECONDS, TimeUnit.SECONDS);
    }

    private static Optional<InetAddress> resolve(String host) {
        try {
            return Optional.of(InetAddress.getAllByName(host)[0]);
        } catch (UnknownHostException unknown) {
            return Optional.empty();
        }
    }

    private static boolean isLiteral(String host) {
        return host.matches("\\[.*|[\\d.]+");
    }

    private static boolean isLoopbackUp(NetworkInterface candidate) {
        try {
            return candidate.isLoopback() && candidate.isUp();
        } catch (IOException gone) {
            return false;
        }
    }
}

package io.pgas.aeron.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest address of a link's host. A name is looked up on a passing thread, so a slow resolver stalls nobody. */
final class HostLookup {
    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);

    private final String host;
    private final int port;
    private final boolean isName;
    private final Resolver resolver;
    private final Sleeper sleeper;
    private long nextLookup = System.nanoTime();
    private volatile boolean running;
    private volatile @Nullable InetAddress address;
    private volatile String trouble;

    HostLookup(UdpEndpoint endpoint, Resolver resolver, Sleeper sleeper) {
        this.resolver = resolver;
        this.sleeper = sleeper;
        host = endpoint.host();
        port = endpoint.port();
        InetAddress literal = endpoint.literal();
        address = literal;
        isName = literal == null;
        trouble = isName ? "the name " + host + " is still being looked up" : "";
    }

    @Nullable
    InetAddress address() {
        return address;
    }

    /** Says why the latest look-up gave no address; empty if it gave one. */
    String trouble() {
        return trouble;
    }

    /** Starts another look-up, unless the last one is recent or still running. */
    void refresh(long now) {
        if (isName && !running && now - nextLookup >= 0) {
            nextLookup = now + PERIOD;
            running = true;
            Thread.ofPlatform().daemon().name("pgas-lookup").start(this::lookUp);
        }
    }

    /** The peer listens on one of its name's addresses, and need not prefer the family that this JVM does. */
    private InetAddress choose(List<InetAddress> candidates) {
        InetAddress last = address;
        InetAddress current = last != null && candidates.contains(last) ? last : candidates.getFirst();
        if (candidates.size() == 1) {
            return current;
        }
        return Stream.concat(Stream.of(current), candidates.stream())
                .distinct()
                .filter(candidate -> AddressProbe.isAnswered(candidate, port))
                .findFirst()
                .orElse(current);
    }

    private void lookUp() {
        try {
            address = choose(List.of(resolver.resolve(host)));
            trouble = "";
            sleeper.wake();
        } catch (UnknownHostException | RuntimeException failure) {
            trouble = "the name " + host + " does not resolve (" + failure.getMessage()
                    + "); correct it, or add it to DNS or /etc/hosts";
        } finally {
            running = false;
        }
    }
}

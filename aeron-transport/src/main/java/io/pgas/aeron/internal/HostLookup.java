package io.pgas.aeron.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The latest address of a link's host. A name is looked up on a passing thread, so a slow resolver stalls nobody. */
final class HostLookup {
    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);

    private final String host;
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

    private void lookUp() {
        try {
            address = resolver.resolve(host);
            trouble = "";
            sleeper.wake();
        } catch (UnknownHostException | RuntimeException failure) {
            trouble = "the name " + host + " does not resolve (" + failure.getMessage() + ")";
        } finally {
            running = false;
        }
    }
}

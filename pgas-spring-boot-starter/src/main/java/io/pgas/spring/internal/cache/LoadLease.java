package io.pgas.spring.internal.cache;

import io.pgas.PgasException;
import io.pgas.collections.GlobalMap;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The sole right, among all processes, to load one key's value. It is an entry in the value's place, whose bytes its holder keeps
 * changing. A waiter that sees the same bytes for a whole {@link #TERM} takes it over, so a dead loader delays the others that long.
 * The value is stored only by swapping it for the lease, which an eviction or a put removes: a value that was loaded before either is
 * never stored after it. The lease has no lifetime of its own, because the value would inherit that.
 */
final class LoadLease implements AutoCloseable {
    /** Outlasts a failover. */
    static final Duration TERM = Duration.ofSeconds(5);

    private final GlobalMap<String, byte[]> entries;
    private final String key;
    private final CountDownLatch ended = new CountDownLatch(1);
    private byte[] token;

    private LoadLease(GlobalMap<String, byte[]> entries, String key, byte[] token) {
        this.entries = entries;
        this.key = key;
        this.token = token;
    }

    /**
     * Takes the lease if the key is still absent or still has this entry, and otherwise returns null.
     *
     * @param lifetime how long the map keeps an entry that nobody touches, which must not end between two renewals
     */
    static @Nullable LoadLease take(
            GlobalMap<String, byte[]> entries, String key, byte @Nullable [] seen, Duration lifetime) {
        byte[] token = EntryFormat.newLease();
        if (seen == null ? entries.putIfAbsent(key, token) != null : !entries.replace(key, seen, token)) {
            return null;
        }
        LoadLease lease = new LoadLease(entries, key, token);
        long period = Math.min(TERM.toNanos(), lifetime.toNanos()) / 5;
        Thread.ofVirtual().name("pgas-cache-lease").start(() -> lease.renewEvery(period));
        return lease;
    }

    /** Stores the entry, unless the lease has been lost. */
    synchronized boolean exchangeFor(byte[] entry) {
        boolean stored = entries.replace(key, token, entry);
        ended.countDown();
        return stored;
    }

    /** Gives the lease up, unless it has been exchanged. */
    @Override
    public synchronized void close() {
        if (ended.getCount() > 0) {
            ended.countDown();
            entries.remove(key, token);
        }
    }

    private void renewEvery(long nanos) {
        try {
            while (!ended.await(nanos, TimeUnit.NANOSECONDS)) {
                renew();
            }
        } catch (InterruptedException | PgasException | IllegalStateException failure) {
            System.getLogger("io.pgas.spring").log(Level.DEBUG, "a cache's lease is no longer renewed", failure);
        }
    }

    private synchronized void renew() {
        byte[] next = EntryFormat.newLease();
        if (ended.getCount() > 0 && entries.replace(key, token, next)) {
            token = next;
        } else {
            ended.countDown();
        }
    }
}

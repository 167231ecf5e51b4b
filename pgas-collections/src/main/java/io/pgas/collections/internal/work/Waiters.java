package io.pgas.collections.internal.work;

import io.pgas.PgasException;
import io.pgas.internal.memory.Bells;
import java.lang.System.Logger.Level;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait for a job through one handle.
 *
 * <p>A thread can sleep on only one bell, so each partition has a virtual thread that watches it for all waiters. It ends when
 * the partition has a job, fails, or nobody waits, and then wakes one waiter. That one either finds nothing and starts the missing
 * watchers, or leaves and wakes the next. So while anybody sleeps, every partition is watched or somebody is on the way. Watching
 * claims nothing, so a waiter that dies or gives up swallows nothing.
 */
public final class Waiters {
    private static final System.Logger LOG = System.getLogger(Waiters.class.getName());

    /** How often a waiter looks at mapped partitions again before it has bells armed, which costs a submitter a system call. */
    private static final int SPINS = 64;

    private final WorkHandle handle;
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicIntegerArray watched;
    private final Semaphore news = new Semaphore(0);

    public Waiters(WorkHandle handle) {
        this.handle = handle;
        this.watched = new AtomicIntegerArray(handle.ranks());
    }

    /** Claims a job, waiting for one for at most {@code nanos}. */
    public @Nullable Grant claim(long leaseMillis, long nanos) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long start = System.nanoTime();
        Grant grant = handle.claim(leaseMillis);
        if (grant != null || nanos <= 0) {
            return grant;
        }
        for (int looks = handle.isAllMapped() ? 0 : SPINS; grant == null && looks < SPINS; looks += handle.ranks()) {
            Thread.onSpinWait();
            grant = handle.claim(leaseMillis);
        }
        return grant != null ? grant : sleepForJob(leaseMillis, start, nanos);
    }

    private @Nullable Grant sleepForJob(long leaseMillis, long start, long nanos) throws InterruptedException {
        waiting.incrementAndGet();
        try {
            while (true) {
                startWatchers();
                long left = nanos - (System.nanoTime() - start);
                boolean woken = left > 0 && news.tryAcquire(left, TimeUnit.NANOSECONDS);
                Grant grant = handle.claim(leaseMillis);
                if (grant != null || !woken) {
                    return grant;
                }
            }
        } finally {
            waiting.decrementAndGet();
            wakeOne();
        }
    }

    private void startWatchers() {
        for (int rank = 0; rank < handle.ranks(); rank++) {
            if (watched.compareAndSet(rank, 0, 1)) {
                int partition = rank;
                Thread.ofVirtual().name("pgas-work-watch-" + rank).start(() -> watch(partition));
            }
        }
    }

    private void watch(int rank) {
        try {
            boolean hasJob = false;
            while (!hasJob && waiting.get() > 0) {
                hasJob = handle.watch(rank);
            }
        } catch (PgasException passing) {
            // Waiters pass over such a rank, so without a pause they would start the next watcher at once.
            LockSupport.parkNanos(Bells.RECHECK_NANOS);
        } catch (InterruptedException | RuntimeException failure) {
            LOG.log(Level.DEBUG, "stopped watching rank " + rank + "; the waiters will meet the cause", failure);
        } finally {
            watched.set(rank, 0);
            wakeOne();
        }
    }

    private void wakeOne() {
        if (waiting.get() > 0 && news.availablePermits() == 0) {
            news.release();
        }
    }
}

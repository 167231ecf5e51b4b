package io.pgas.internal.runtime;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.pool.Pools;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/**
 * Has a rank compact its heap in the background. Between passes it has no thread. A pass that gives memory back is followed by a
 * rest as long as it took, and one that finds nothing by a rest a hundred times as long, within bounds.
 */
final class CompactionScheduler {
    private static final long LEAST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int IDLE_REST_FACTOR = 100;

    /** A heap that holds less has nothing to give that is worth a thread. */
    private static final long LEAST_RESERVED_BYTES = 512 << 10;

    private final FormattedHeap heap;
    private final Pools pools;

    private volatile boolean isRunning;
    private volatile long restsUntil = System.nanoTime() + LEAST_REST_NANOS;

    private CompactionScheduler(FormattedHeap heap) {
        this.heap = heap;
        this.pools = Pools.of(heap);
    }

    /** Starts a pass if one is due, and never waits. One thread calls this, several times a second. */
    static void poll(FormattedHeap heap) {
        if (heap.reservedBytes() >= LEAST_RESERVED_BYTES) {
            heap.attachment(CompactionScheduler.class, _ -> new CompactionScheduler(heap))
                    .poll();
        }
    }

    private void poll() {
        if (isRunning || System.nanoTime() - restsUntil < 0 || pools.anchor() == null) {
            return;
        }
        isRunning = true;
        try {
            Thread.ofPlatform().name("pgas-compaction-" + heap.rank()).daemon().start(this::run);
        } catch (OutOfMemoryError noThread) {
            finish(System.nanoTime());
        }
    }

    private void run() {
        long start = System.nanoTime();
        try {
            while (pools.compactInBackground()) {
                TimeUnit.NANOSECONDS.sleep(System.nanoTime() - start);
                start = System.nanoTime();
            }
        } catch (InterruptedException | RuntimeException failure) {
            // Such as this process closing.
            System.getLogger("io.pgas").log(Level.DEBUG, "the compaction of a heap has stopped", failure);
        } finally {
            finish(start);
        }
    }

    private void finish(long start) {
        long end = System.nanoTime();
        restsUntil = end + Math.clamp(IDLE_REST_FACTOR * (end - start), LEAST_REST_NANOS, LONGEST_REST_NANOS);
        isRunning = false;
    }
}

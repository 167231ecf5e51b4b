package io.pgas.internal.runtime;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Upkeep;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;

/** Has a rank do its heap's {@link Upkeep}, with at most half a core. While none is due it has no thread. */
final class UpkeepScheduler {
    /** Steps run back to back for this long, since a shorter sleep would last much longer than it was meant to. */
    private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Heap heap;

    private volatile boolean isRunning;

    private UpkeepScheduler(Heap heap) {
        this.heap = heap;
    }

    /** Starts the work if any is due, and never waits. One thread calls this, several times a second. */
    static void poll(Heap heap) {
        heap.attachment(UpkeepScheduler.class, UpkeepScheduler::new).poll();
    }

    private void poll() {
        if (isRunning || !Upkeep.of(heap).isDue()) {
            return;
        }
        isRunning = true;
        try {
            Thread.ofPlatform().name("pgas-upkeep-" + heap.rank()).daemon().start(this::run);
        } catch (OutOfMemoryError noThread) {
            isRunning = false;
        }
    }

    private void run() {
        try {
            Upkeep upkeep = Upkeep.of(heap);
            long start = System.nanoTime();
            while (upkeep.isDue()) {
                upkeep.step();
                long worked = System.nanoTime() - start;
                if (worked >= BURST_NANOS) {
                    TimeUnit.NANOSECONDS.sleep(worked);
                    start = System.nanoTime();
                }
            }
        } catch (InterruptedException | RuntimeException failure) {
            // Such as this process closing.
            System.getLogger("io.pgas").log(Level.DEBUG, "the upkeep of a heap has stopped", failure);
        } finally {
            isRunning = false;
        }
    }
}

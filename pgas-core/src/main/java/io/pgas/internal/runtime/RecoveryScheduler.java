package io.pgas.internal.runtime;

import io.pgas.internal.heap.Deaths;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Recovery;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;

/**
 * Runs every {@link Recovery} on one heap when its {@link Deaths} call for it. Between repairs it has no thread, and it
 * rests after each for twice as long as that took, so that a stream of deaths cannot take more than a third of a core.
 */
final class RecoveryScheduler {
    private static final System.Logger LOG = System.getLogger("io.pgas");
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long LONGEST_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(16);
    private static final int FAILURES_TO_WARN = 5;

    private final Cluster cluster;
    private final FormattedHeap heap;
    private final Deaths deaths;

    // The thread that polls owns these while no repair runs, and the repair's thread otherwise.
    private long nextLook = System.nanoTime();
    private long nextRetry = nextLook;
    private long attempted;
    private int failures;

    private volatile boolean isRunning;

    private RecoveryScheduler(Cluster cluster, FormattedHeap heap) {
        this.cluster = cluster;
        this.heap = heap;
        this.deaths = new Deaths(heap);
    }

    /** Starts a repair of the heap if one is due, and never waits. One thread calls this, several times a second. */
    static void poll(Cluster cluster, FormattedHeap heap) {
        heap.attachment(RecoveryScheduler.class, _ -> new RecoveryScheduler(cluster, heap))
                .poll();
    }

    private void poll() {
        long now = System.nanoTime();
        if (isRunning || now - nextLook < 0) {
            return;
        }
        nextLook = now + LOOK_NANOS;
        deaths.look();
        long unrepaired = deaths.unrepaired();
        if (unrepaired != 0 && (unrepaired != attempted || now - nextRetry >= 0)) {
            attempted = unrepaired;
            isRunning = true;
            try {
                Thread.ofPlatform()
                        .name("pgas-recovery-" + heap.rank())
                        .daemon()
                        .start(this::run);
            } catch (OutOfMemoryError noThread) {
                isRunning = false;
                LOG.log(Level.DEBUG, "the repair after a death waits for a thread", noThread);
            }
        }
    }

    private void run() {
        long start = System.nanoTime();
        try {
            List<String> obstacles = recover();
            failures = obstacles.isEmpty() ? 0 : failures + 1;
            if (failures > 0) {
                LOG.log(
                        failures == FAILURES_TO_WARN ? Level.WARNING : Level.DEBUG,
                        "what a dead process left in the heap of rank " + heap.rank() + " is not yet repaired: "
                                + String.join("; ", obstacles));
            }
        } finally {
            long end = System.nanoTime();
            nextLook = end + 2 * (end - start);
            nextRetry = end + Math.min(LOOK_NANOS << Math.min(failures, Byte.SIZE), LONGEST_BACKOFF_NANOS);
            isRunning = false;
        }
    }

    private List<String> recover() {
        List<String> obstacles = new ArrayList<>();
        try {
            for (Recovery recovery : ServiceLoader.load(Recovery.class, RecoveryScheduler.class.getClassLoader())) {
                obstacles.addAll(recovery.recover(cluster, heap));
            }
            if (obstacles.isEmpty()) {
                deaths.setRepaired(attempted);
            }
        } catch (RuntimeException failure) {
            // Such as this process closing. The count stays for whoever maps the heap next.
            obstacles.add(failure.toString());
        }
        return obstacles;
    }
}

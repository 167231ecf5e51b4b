package io.pgas.internal.runtime;

import io.pgas.internal.heap.Deaths;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Sweep;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Recovery;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Runs every {@link Recovery} on one heap when its {@link Deaths} call for it. Between repairs it has no thread, and each
 * task rests for twice as long as it took, so that a stream of deaths keeps it busy for a third of the time at most.
 */
final class RecoveryScheduler {
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long LONGEST_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(16);
    private static final int FAILURES_TO_WARN = 5;

    private final int rank;
    private final Deaths deaths;
    private final Pools pools;
    private final List<Task> tasks;
    private long lastAbandoner;
    private long nextLook = System.nanoTime();

    private RecoveryScheduler(Cluster cluster, FormattedHeap heap) {
        this.rank = heap.rank();
        this.deaths = new Deaths(heap);
        this.pools = Pools.of(heap);
        this.tasks = List.of(
                new Task(recovery -> recovery.repairHeap(heap)),
                new Task(recovery -> recovery.repairAcrossRanks(cluster, heap)));
    }

    /** Starts the repairs of a heap that are due, and never waits. One thread calls this, several times a second. */
    static void poll(Cluster cluster, FormattedHeap heap) {
        heap.attachment(RecoveryScheduler.class, _ -> new RecoveryScheduler(cluster, heap))
                .poll();
    }

    private void poll() {
        long now = System.nanoTime();
        if (now - nextLook >= 0) {
            nextLook = now + LOOK_NANOS;
            deaths.look();
            // Even one that closed in good order has left slabs sealed.
            long sweeper = Sweep.abandonedBy(pools);
            if (sweeper != 0 && sweeper != lastAbandoner) {
                lastAbandoner = sweeper;
                deaths.suspect();
            }
        }
        long unrepaired = deaths.unrepaired();
        if (unrepaired == 0) {
            return;
        }
        boolean allAreDone = true;
        for (Task task : tasks) {
            allAreDone &= task.advance(unrepaired, now);
        }
        if (allAreDone) {
            deaths.setRepaired(unrepaired);
        }
    }

    private final class Task {
        private final Function<Recovery, List<String>> step;

        // The thread that polls owns these while the task is not running, and the task's thread otherwise.
        private long attemptedDeaths;
        private int failures;
        private long restsUntil = System.nanoTime();
        private long retriesAt;

        private volatile boolean isRunning;

        Task(Function<Recovery, List<String>> step) {
            this.step = step;
        }

        /** Starts this task if it is due, and tells whether it has succeeded since there have been so many deaths. */
        boolean advance(long unrepaired, long now) {
            if (isRunning) {
                return false;
            }
            boolean isRetry = unrepaired == attemptedDeaths;
            if (isRetry && failures == 0) {
                return true;
            }
            if (now - restsUntil >= 0 && (!isRetry || now - retriesAt >= 0)) {
                attemptedDeaths = unrepaired;
                // Until it has succeeded, also if an error ends its thread or there is none to be had.
                failures++;
                isRunning = true;
                try {
                    Thread.ofPlatform().name("pgas-recovery-" + rank).daemon().start(this::run);
                } catch (OutOfMemoryError noThread) {
                    finish(now);
                }
            }
            return false;
        }

        private void run() {
            long start = System.nanoTime();
            try {
                List<String> obstacles = attempt();
                if (obstacles.isEmpty()) {
                    failures = 0;
                } else {
                    System.getLogger("io.pgas")
                            .log(
                                    failures == FAILURES_TO_WARN ? Level.WARNING : Level.DEBUG,
                                    "what a dead process left in the heap of rank " + rank + " is not yet repaired: "
                                            + String.join("; ", obstacles));
                }
            } finally {
                finish(start);
            }
        }

        private List<String> attempt() {
            List<String> obstacles = new ArrayList<>();
            try {
                for (Recovery recovery : ServiceLoader.load(Recovery.class, Recovery.class.getClassLoader())) {
                    obstacles.addAll(step.apply(recovery));
                }
            } catch (RuntimeException failure) {
                // Such as this process closing. The count stays for whoever maps the heap next.
                obstacles.add(failure.toString());
            }
            return obstacles;
        }

        private void finish(long start) {
            long end = System.nanoTime();
            restsUntil = end + 2 * (end - start);
            retriesAt = end + Math.min(LOOK_NANOS << Math.min(failures, Byte.SIZE), LONGEST_BACKOFF_NANOS);
            isRunning = false;
        }
    }
}

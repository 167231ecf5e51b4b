package io.pgas.internal.memory;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Waits on one heap's event counts, lending a platform thread to those who must not block in the kernel. */
public final class EventWatcher {
    /** An interrupt does not end a futex wait, so sleepers look for one this often. */
    private static final long INTERRUPT_CHECK_NANOS = 20_000_000;

    /** A watch gives its thread back after this long, in case nobody waits for it any more. */
    private static final long WATCH_NANOS = 5_000_000_000L;

    private record Watch(int ticket, CompletableFuture<Boolean> ended) {}

    private final EventCounts events;
    private final Executor threads;
    private final Spinner spinner = new Spinner();
    private final AtomicReferenceArray<@Nullable Watch> watches = new AtomicReferenceArray<>(EventCounts.COUNT);

    /** Takes its platform threads, at most one for each event count and ticket, from {@code threads}. */
    public EventWatcher(EventCounts events, Executor threads) {
        this.events = events;
        this.threads = threads;
    }

    /** Spins briefly, then sleeps until the event count advances, for at most {@code nanos} and the event counts' recheck time. */
    public void await(int event, int ticket, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        long limit = Math.min(nanos, EventCounts.RECHECK_NANOS);
        while (!events.hasAdvanced(event, ticket)) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long left = limit - (System.nanoTime() - start);
            if (left <= 0) {
                return;
            }
            if (Thread.currentThread().isVirtual()) {
                awaitQuietly(watch(event, ticket), left);
            } else if (!spinner.spin(start)) {
                events.sleep(event, ticket, Math.min(left, INTERRUPT_CHECK_NANOS));
            }
        }
    }

    /**
     * Returns a future that completes when the event count has advanced, or earlier. Waiters with one ticket share it. It takes no lock, on
     * which the network's thread could queue behind a virtual thread that has no carrier.
     */
    public CompletableFuture<?> watch(int event, int ticket) {
        while (!events.hasAdvanced(event, ticket)) {
            Watch current = watches.get(event);
            if (current != null && current.ticket == ticket && !current.ended.isDone()) {
                return current.ended;
            }
            Watch watch = new Watch(ticket, new CompletableFuture<>());
            if (watches.compareAndSet(event, current, watch)) {
                try {
                    threads.execute(() -> sleepFor(event, watch));
                } catch (RuntimeException | Error noThread) {
                    watch.ended.complete(true);
                    throw noThread;
                }
                return watch.ended;
            }
        }
        return CompletableFuture.completedFuture(true);
    }

    /** Waits for a future that only ever completes normally, for at most {@code nanos}. */
    public static void awaitQuietly(CompletableFuture<?> future, long nanos) throws InterruptedException {
        try {
            future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException ignored) {
            // The caller looks at its condition again either way.
        }
    }

    private void sleepFor(int event, Watch watch) {
        long start = System.nanoTime();
        try {
            while (!events.hasAdvanced(event, watch.ticket) && System.nanoTime() - start < WATCH_NANOS) {
                events.sleep(event, watch.ticket, EventCounts.RECHECK_NANOS);
            }
        } catch (IllegalStateException heapClosed) {
            // The waiters find that out for themselves.
        } finally {
            watch.ended.complete(true);
        }
    }
}

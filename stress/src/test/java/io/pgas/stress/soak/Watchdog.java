package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Times calls by a clock that stands still while this process is stopped, and notices a call that is overdue before it ends. */
public final class Watchdog {
    private static final long TICK_MILLIS = 50;

    private final Map<Thread, Long> starts = new ConcurrentHashMap<>();
    private volatile long now;
    private volatile long longest;

    /** Starts ticking, on a thread that throws if a call lasts longer than {@code limit}. */
    public Watchdog(Duration limit) {
        Thread.ofPlatform().daemon().start(() -> tick(limit.toMillis()));
    }

    public <T> T time(Supplier<T> call) {
        starts.put(Thread.currentThread(), now);
        try {
            return call.get();
        } finally {
            starts.remove(Thread.currentThread());
        }
    }

    public long longestMillis() {
        return longest;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes the clock.
    private void tick(long limit) {
        while (true) {
            long before = System.nanoTime();
            LockSupport.parkNanos(TICK_MILLIS * 1_000_000);
            now += Math.min((System.nanoTime() - before) / 1_000_000, 2 * TICK_MILLIS);
            starts.forEach((thread, start) -> {
                longest = Math.max(longest, now - start);
                assertTrue(now - start <= limit, () -> "a call hangs in " + Arrays.toString(thread.getStackTrace()));
            });
        }
    }
}

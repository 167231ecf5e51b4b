package io.pgas.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for what gives no notice of happening, such as a file going away. */
public final class Await {
    /** How long a wait lasts unless told otherwise. It bounds a hang and is no claim about speed. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("pgas.test.patienceSeconds", 60));

    private static final long POLL_NANOS = Duration.ofMillis(2).toNanos();

    private Await() {}

    /** Returns once {@code condition} holds, or fails with {@code expectation} after {@link #PATIENCE}. */
    public static void until(BooleanSupplier condition, Supplier<String> expectation) {
        until(condition, PATIENCE, expectation);
    }

    /** Returns once {@code condition} holds, or fails with {@code expectation} after {@code timeout}. */
    public static void until(BooleanSupplier condition, Duration timeout, Supplier<String> expectation) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                throw new AssertionError("gave up waiting until " + expectation.get());
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}

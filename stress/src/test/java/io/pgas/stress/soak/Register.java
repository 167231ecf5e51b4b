package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongUnaryOperator;

/**
 * A value with one writer, who writes 1, 2, 3 and so on, and is told the value before. That exposes a write that is lost, one that
 * is applied twice, and one that is applied though it was said not to be.
 */
final class Register {
    private final LongUnaryOperator swap;
    private final Set<Long> possible = new HashSet<>(Set.of(0L));
    private long written;

    Register(LongUnaryOperator swap) {
        this.swap = swap;
    }

    /** Writes the next value, and returns it once it is acknowledged. */
    long write() {
        long value = ++written;
        try {
            long before = swap.applyAsLong(value);
            assertTrue(
                    possible.contains(before),
                    () -> "writing " + value + " found " + before + ", not one of " + possible);
            possible.clear();
            possible.add(value);
            return value;
        } catch (RankUnavailableException unavailable) {
            if (unavailable.outcome() == Outcome.UNKNOWN) {
                possible.add(value);
            }
            throw unavailable;
        }
    }
}

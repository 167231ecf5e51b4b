package io.pgas.collections.internal.counter;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Tracer;
import java.util.function.LongConsumer;

/**
 * The algorithm of a counter, whose value is the first word of its pool's root. Each operation is one atomic access under a guard,
 * which keeps the root in place. So it is linearizable, and whole or absent whoever dies.
 */
public record CounterWord(Pool pool) implements Tracer {
    long get() {
        try (Guard _ = pool.enter()) {
            return pool.memory().getLongVolatile(pool.root());
        }
    }

    long getAndSet(long value) {
        try (Guard _ = pool.enter()) {
            return pool.memory().getAndSetLong(pool.root(), value);
        }
    }

    long getAndAdd(long delta) {
        try (Guard _ = pool.enter()) {
            return pool.memory().getAndAddLong(pool.root(), delta);
        }
    }

    long compareAndExchange(long expected, long value) {
        try (Guard _ = pool.enter()) {
            return pool.memory().compareAndExchangeLong(pool.root(), expected, value);
        }
    }

    /** A counter has no blocks. */
    @Override
    public void trace(Guard guard, LongConsumer reached) {}

    /** Every value is valid. */
    @Override
    public void check(Guard guard, ReachedBlocks reached) {}
}

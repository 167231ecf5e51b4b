package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.counter.CounterKind;
import io.pgas.collections.internal.counter.CounterOperations;
import io.pgas.collections.internal.counter.CounterWord;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * A {@code long} that every rank can open by name, with the methods of {@link java.util.concurrent.atomic.AtomicLong}.
 * It starts at zero and lives off-heap on one <em>home</em> rank, which its name picks. Overflow wraps around.
 *
 * <p>Every operation is atomic and linearizable, from any thread of any process, and a process that dies in one leaves
 * it whole or absent. It takes one round trip over Aeron, which does not heed interrupts, and none where the home is
 * mapped. The functions of {@code updateAndGet} and its kin run in the caller, between a read and a compare-and-set,
 * and run again if the value changes meanwhile.
 *
 * <p>An operation throws {@link io.pgas.RankUnavailableException} if the home is lost, and was then applied at most
 * once. After {@link #destroy}, or once the {@code Pgas} is closed, it throws {@link IllegalStateException}.
 */
public final class GlobalCounter {
    private final Structure structure;
    private final Shard<CounterWord> shard;

    private GlobalCounter(Structure structure) {
        this.structure = structure;
        this.shard = structure.shard(
                CounterOperations.TABLE, structure.descriptor().placement().firstRank());
    }

    /**
     * Opens the counter of that name, creating one at zero if there is none. Any rank or client may at any time; see
     * {@linkplain io.pgas.collections##names names} for what it waits for and throws.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind
     */
    public static GlobalCounter open(Pgas pgas, String name) {
        Cluster cluster = ((Cluster) pgas).structures();
        Placement home = Placement.on(Placement.registrarOf(name, cluster.size()));
        return new GlobalCounter(Structure.open(cluster, name, CounterKind.INSTANCE, List.of(), home, 0));
    }

    /** Returns the name by which this counter was opened. */
    public String name() {
        return structure.descriptor().name();
    }

    /** Returns the value. */
    public long get() {
        return shard.run(CounterOperations.GET);
    }

    /** Sets the value. */
    public void set(long value) {
        getAndSet(value);
    }

    /** Does a {@link #set}, which is no weaker here. */
    public void lazySet(long value) {
        set(value);
    }

    /** Sets the value, and returns the previous one. */
    public long getAndSet(long value) {
        return shard.run(CounterOperations.GET_AND_SET, value, 0);
    }

    /** Sets the value if it is {@code expected}, and tells whether it was. */
    public boolean compareAndSet(long expected, long value) {
        return compareAndExchange(expected, value) == expected;
    }

    /** Sets the value if it is {@code expected}, and returns the value that it found. */
    public long compareAndExchange(long expected, long value) {
        return shard.run(CounterOperations.COMPARE_AND_EXCHANGE, expected, value);
    }

    /** Adds, and returns the previous value. */
    public long getAndAdd(long delta) {
        return shard.run(CounterOperations.GET_AND_ADD, delta, 0);
    }

    /** Adds, and returns the sum. */
    public long addAndGet(long delta) {
        return getAndAdd(delta) + delta;
    }

    /** Adds one, and returns the previous value. */
    public long getAndIncrement() {
        return getAndAdd(1);
    }

    /** Subtracts one, and returns the previous value. */
    public long getAndDecrement() {
        return getAndAdd(-1);
    }

    /** Adds one, and returns the new value. */
    public long incrementAndGet() {
        return addAndGet(1);
    }

    /** Subtracts one, and returns the new value. */
    public long decrementAndGet() {
        return addAndGet(-1);
    }

    /** Replaces the value by what the function makes of it, and returns the previous one. */
    public long getAndUpdate(LongUnaryOperator function) {
        return update(function, false);
    }

    /** Replaces the value by what the function makes of it, and returns the new one. */
    public long updateAndGet(LongUnaryOperator function) {
        return update(function, true);
    }

    /** Does a {@link #getAndUpdate} whose function takes the value and then {@code operand}. */
    public long getAndAccumulate(long operand, LongBinaryOperator function) {
        return getAndUpdate(value -> function.applyAsLong(value, operand));
    }

    /** Does an {@link #updateAndGet} whose function takes the value and then {@code operand}. */
    public long accumulateAndGet(long operand, LongBinaryOperator function) {
        return updateAndGet(value -> function.applyAsLong(value, operand));
    }

    /** Returns the value. */
    public long longValue() {
        return get();
    }

    /** Returns the low 32 bits of the value. */
    public int intValue() {
        return (int) get();
    }

    /** Returns the value, rounded to a double. */
    public double doubleValue() {
        return (double) get();
    }

    /** Returns the value, rounded to a float. */
    public float floatValue() {
        return (float) get();
    }

    /**
     * Discards the counter for everybody, gives its memory back and frees its {@linkplain io.pgas.collections##names
     * name}. Calling it again does nothing, even to a new structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if the home could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        structure.destroy();
    }

    /** Reads the value, and returns it in decimal. */
    @Override
    public String toString() {
        return Long.toString(get());
    }

    private long update(LongUnaryOperator function, boolean returnsNew) {
        long value = get();
        while (true) {
            long next = function.applyAsLong(value);
            long found = compareAndExchange(value, next);
            if (found == value) {
                return returnsNew ? next : value;
            }
            value = found;
        }
    }
}

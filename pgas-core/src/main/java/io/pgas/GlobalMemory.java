package io.pgas;

import io.pgas.internal.runtime.RoutedMemory;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/**
 * Reads, writes and atomically updates the segments of every rank. Thread-safe.
 *
 * <h2 id="words">Word operations and other blocking calls</h2>
 *
 * <p>A blocking call is complete at the target when it returns, whatever the target's application is doing. Word
 * operations are atomic and sequentially consistent across all threads, ranks and routes, and order the caller's other
 * accesses as a volatile access does; a word must be aligned to its size, and is little-endian. They wait for nobody on
 * a mapped heap, and take one round trip over Aeron. Copies are ordered with the caller's other calls, but are not
 * atomic. An interrupt does not end a call, and stays set.
 *
 * <p>Every access throws {@link InvalidPointerException}, with nothing changed, if its pointer is null, stale, out of
 * range or misaligned; {@link RankUnavailableException} if the target is lost or has not answered by the timeout; and
 * {@link IllegalStateException} once this rank has closed. A call that returns was applied exactly once.
 */
public sealed interface GlobalMemory extends Transfers permits RoutedMemory {
    /** Reads a long. A {@linkplain GlobalMemory##words word operation}. */
    long getLong(GlobalPtr pointer);

    /** Replaces a long and returns its previous value. A {@linkplain GlobalMemory##words word operation}. */
    long getAndSetLong(GlobalPtr pointer, long value);

    /**
     * Adds to a long, wrapping on overflow, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    long getAndAddLong(GlobalPtr pointer, long delta);

    /**
     * Clears the bits of a long that {@code mask} lacks, and returns its previous value. A
     * {@linkplain GlobalMemory##words word operation}.
     */
    long getAndBitwiseAndLong(GlobalPtr pointer, long mask);

    /**
     * Sets the bits of {@code mask} in a long, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    long getAndBitwiseOrLong(GlobalPtr pointer, long mask);

    /**
     * Flips the bits of {@code mask} in a long, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    long getAndBitwiseXorLong(GlobalPtr pointer, long mask);

    /**
     * Replaces a long if it equals {@code expected}, and returns the value that it found. A
     * {@linkplain GlobalMemory##words word operation}.
     */
    long compareAndExchangeLong(GlobalPtr pointer, long expected, long value);

    /**
     * Replaces a long if it equals {@code expected}, and tells whether it did. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    default boolean compareAndSetLong(GlobalPtr pointer, long expected, long value) {
        return compareAndExchangeLong(pointer, expected, value) == expected;
    }

    /** Reads an int. A {@linkplain GlobalMemory##words word operation}. */
    int getInt(GlobalPtr pointer);

    /** Replaces an int and returns its previous value. A {@linkplain GlobalMemory##words word operation}. */
    int getAndSetInt(GlobalPtr pointer, int value);

    /**
     * Adds to an int, wrapping on overflow, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    int getAndAddInt(GlobalPtr pointer, int delta);

    /**
     * Clears the bits of an int that {@code mask} lacks, and returns its previous value. A
     * {@linkplain GlobalMemory##words word operation}.
     */
    int getAndBitwiseAndInt(GlobalPtr pointer, int mask);

    /**
     * Sets the bits of {@code mask} in an int, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    int getAndBitwiseOrInt(GlobalPtr pointer, int mask);

    /**
     * Flips the bits of {@code mask} in an int, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    int getAndBitwiseXorInt(GlobalPtr pointer, int mask);

    /**
     * Replaces an int if it equals {@code expected}, and returns the value that it found. A
     * {@linkplain GlobalMemory##words word operation}.
     */
    int compareAndExchangeInt(GlobalPtr pointer, int expected, int value);

    /**
     * Replaces an int if it equals {@code expected}, and tells whether it did. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    default boolean compareAndSetInt(GlobalPtr pointer, int expected, int value) {
        return compareAndExchangeInt(pointer, expected, value) == expected;
    }

    /** Reads a float. A {@linkplain GlobalMemory##words word operation}. */
    default float getFloat(GlobalPtr pointer) {
        return Float.intBitsToFloat(getInt(pointer));
    }

    /** Reads a double. A {@linkplain GlobalMemory##words word operation}. */
    default double getDouble(GlobalPtr pointer) {
        return Double.longBitsToDouble(getLong(pointer));
    }

    /**
     * Combines {@code operand} into a long, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    long getAndAccumulateLong(GlobalPtr pointer, Reduction reduction, long operand);

    /**
     * Combines {@code operand} into an int, and returns its previous value. A {@linkplain GlobalMemory##words word
     * operation}.
     */
    int getAndAccumulateInt(GlobalPtr pointer, Reduction reduction, int operand);

    /**
     * Sleeps until a long, on any rank, meets a condition, and returns the value that did. A {@link #signal} wakes the
     * caller at once; any other write is noticed within some 20 ms. A value that lasts only briefly may be missed. Each
     * look is a word operation, so the caller sees what preceded the write. It waits for as long as {@code writer}
     * lives.
     *
     * @param condition runs on the calling thread, any number of times
     * @param writer the rank that is expected to make the condition true
     * @throws RankUnavailableException if {@code writer} is lost or has closed, and the condition is still false
     */
    long waitUntil(GlobalPtr pointer, LongPredicate condition, int writer);

    /**
     * Waits like {@link #waitUntil(GlobalPtr, LongPredicate, int)}, but for any writer. Returns nothing if the
     * condition is still false after {@code timeout}; with a timeout of zero, it looks once. It also returns nothing if
     * the word's rank has by then not answered for half a second.
     */
    OptionalLong waitUntil(GlobalPtr pointer, LongPredicate condition, Duration timeout);

    /**
     * Opens direct access to the memory from {@code pointer} to the end of its segment, which is in this rank's heap or a
     * mapped peer's. Involves no other rank, apart from first contact.
     *
     * @throws UnsupportedOperationException if the {@linkplain Pgas#routeKind route} to the pointer's rank is Aeron
     * @throws OutOfGlobalMemoryException if that heap is full and this process has 16 or more views of it open
     */
    MemoryView view(GlobalPtr pointer);

    /** Returns the operations that start without waiting, which are always the same object. */
    NonBlocking nonBlocking();

    /**
     * Waits until every non-blocking operation that this rank has started so far, on any thread, has been applied at
     * its target or has failed.
     *
     * @throws PgasException the earliest failure of an operation without a future that no flush has thrown yet, with
     *     some of the later ones suppressed in it. The other operations were applied.
     */
    void flush();

    /**
     * Does what {@link #flush()} does, for the operations on one rank only.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    void flush(int rank);
}

package io.pgas;

import io.pgas.internal.runtime.RoutedMemory;
import java.lang.foreign.MemorySegment;

/**
 * Reads, writes and atomically updates the segments of every rank. Thread-safe.
 *
 * <p>A blocking call is complete at the target when it returns, whatever the target's application is doing. Word operations
 * are sequentially consistent across all threads, ranks and routes; a word must be aligned to its size, and is little-endian.
 * An interrupt does not end a call, and stays set.
 *
 * <p>Every access throws {@link InvalidPointerException}, with nothing changed, if its pointer is null, stale, out of range or
 * misaligned; {@link RankUnavailableException} if the target is lost; and {@link IllegalStateException} once this rank has
 * closed. A call that returns was applied exactly once.
 */
public sealed interface GlobalMemory permits RoutedMemory {
    /** Reads a long. */
    long getLong(GlobalPtr pointer);

    /** Writes a long. */
    void putLong(GlobalPtr pointer, long value);

    /** Replaces a long and returns its previous value. */
    long getAndSetLong(GlobalPtr pointer, long value);

    /** Adds to a long, wrapping on overflow, and returns its previous value. */
    long getAndAddLong(GlobalPtr pointer, long delta);

    /** Clears the bits of a long that {@code mask} lacks, and returns its previous value. */
    long getAndBitwiseAndLong(GlobalPtr pointer, long mask);

    /** Sets the bits of {@code mask} in a long, and returns its previous value. */
    long getAndBitwiseOrLong(GlobalPtr pointer, long mask);

    /** Flips the bits of {@code mask} in a long, and returns its previous value. */
    long getAndBitwiseXorLong(GlobalPtr pointer, long mask);

    /** Replaces a long if it equals {@code expected}, and returns the value that it found. */
    long compareAndExchangeLong(GlobalPtr pointer, long expected, long value);

    /** Replaces a long if it equals {@code expected}, and tells whether it did. */
    default boolean compareAndSetLong(GlobalPtr pointer, long expected, long value) {
        return compareAndExchangeLong(pointer, expected, value) == expected;
    }

    /** Reads an int. */
    int getInt(GlobalPtr pointer);

    /** Writes an int. */
    void putInt(GlobalPtr pointer, int value);

    /** Replaces an int and returns its previous value. */
    int getAndSetInt(GlobalPtr pointer, int value);

    /** Adds to an int, wrapping on overflow, and returns its previous value. */
    int getAndAddInt(GlobalPtr pointer, int delta);

    /** Clears the bits of an int that {@code mask} lacks, and returns its previous value. */
    int getAndBitwiseAndInt(GlobalPtr pointer, int mask);

    /** Sets the bits of {@code mask} in an int, and returns its previous value. */
    int getAndBitwiseOrInt(GlobalPtr pointer, int mask);

    /** Flips the bits of {@code mask} in an int, and returns its previous value. */
    int getAndBitwiseXorInt(GlobalPtr pointer, int mask);

    /** Replaces an int if it equals {@code expected}, and returns the value that it found. */
    int compareAndExchangeInt(GlobalPtr pointer, int expected, int value);

    /** Replaces an int if it equals {@code expected}, and tells whether it did. */
    default boolean compareAndSetInt(GlobalPtr pointer, int expected, int value) {
        return compareAndExchangeInt(pointer, expected, value) == expected;
    }

    /**
     * Fills {@code into} with the bytes at {@code pointer}. The copy is ordered with this thread's other calls but is not atomic:
     * it may see part of a concurrent write, and a failure midway leaves part of it done.
     */
    void get(GlobalPtr pointer, MemorySegment into);

    /**
     * Copies all of {@code from} to {@code pointer}. The copy is ordered with this thread's other calls but is not atomic: others
     * may see part of it, and losing the target or the segment midway leaves part of it done.
     */
    void put(GlobalPtr pointer, MemorySegment from);

    /** Waits until every non-blocking operation that this rank has started so far is complete at its target. */
    void flush();
}

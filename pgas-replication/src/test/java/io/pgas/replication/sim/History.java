package io.pgas.replication.sim;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashSet;
import java.util.Set;

/** Checks what callers are told of one counter. For reads and increments these rules amount to linearizability. */
final class History {
    private final Set<Long> results = new HashSet<>();
    private long highest;

    /** The increments that have been applied, or may be. */
    private long possible;

    /** Returns the highest value that anybody has been told of. */
    long highest() {
        return highest;
    }

    void onIncrementStarted() {
        possible++;
    }

    void onIncrementRefused() {
        possible--;
        assertTrue(highest <= possible, "once: an increment that was refused has been applied");
    }

    void onIncremented(long highestAtStart, long value) {
        assertTrue(results.add(value), "kept: two increments gave the same value");
        onRead(highestAtStart + 1, value);
    }

    void onRead(long highestAtStart, long value) {
        assertTrue(value >= 0, "whole: a read saw half a write");
        assertTrue(value >= highestAtStart, () -> "current: read " + value + " after " + highestAtStart);
        assertTrue(value <= possible, "once: a counter is above the number of increments");
        highest = Math.max(highest, value);
    }
}

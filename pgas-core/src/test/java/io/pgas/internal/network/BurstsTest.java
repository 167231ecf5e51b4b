package io.pgas.internal.network;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class BurstsTest {
    private final Bursts bursts = new Bursts(0);
    private long now;

    @Test
    void manyOperationsBetweenCloseWaitsAreABurst() {
        assertTrue(round(256, 20_000));
        assertTrue(round(3, 1_000), "a short run of a sliding window");
    }

    @Test
    void aCallerThatComputesBeforeItWaitsIsNotInABurst() {
        assertTrue(round(256, 20_000));
        assertFalse(round(256, 500_000));
    }

    @Test
    void aFewOperationsAtATimeEndABurstAndNeverStartOne() {
        assertFalse(round(2, 1_000));
        assertTrue(round(256, 20_000));
        for (int wait = 0; wait < 7; wait++) {
            round(2, 1_000);
        }
        assertFalse(round(2, 1_000));
    }

    @Test
    void waitingForABurstsRepliesOneDatagramAtATimeDoesNotEndIt() {
        assertTrue(round(256, 20_000));
        for (int wait = 0; wait < 30; wait++) {
            assertTrue(round(0, 60_000));
        }
    }

    private boolean round(int operations, long nanos) {
        bursts.onStarted(operations);
        now += nanos;
        bursts.onWait(now, true);
        now += 15_000;
        bursts.onWaitEnded(now);
        return bursts.areUnderWay();
    }
}

package io.pgas.aeron.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class CongestionWindowTest {
    private static final int DATAGRAM = 1408;
    private static final int RECEIVER_WINDOW = Sizing.MAX_TERM / 2;

    @Test
    void aWindowGrowsOnlyWhileItHoldsTheSenderBack() {
        Flow flow = new Flow();
        int first = flow.window.bytes();
        flow.window.onReport(1000, RECEIVER_WINDOW, 1000);
        assertEquals(first, flow.window.bytes());
        flow.rounds(4, 0);
        assertEquals(RECEIVER_WINDOW, flow.window.bytes());
    }

    @Test
    void aLateFlowGetsItsShareOfAQueue() {
        Flow early = new Flow();
        Flow late = new Flow();
        early.rounds(4, 0);
        for (int round = 0; round < 300; round++) {
            int excess = early.window.bytes() + late.window.bytes() - RECEIVER_WINDOW;
            early.rounds(1, excess > 0 ? 3 * DATAGRAM : 0);
            late.rounds(1, excess > 0 ? 3 * DATAGRAM : 0);
        }
        assertEquals(1, (double) early.window.bytes() / late.window.bytes(), 0.25);
    }

    @Test
    void aSingleLossCountsOnlyBehindAQueue() {
        Flow flow = new Flow();
        flow.rounds(4, 0);
        flow.measure(100_000);
        flow.rounds(50, DATAGRAM);
        assertEquals(RECEIVER_WINDOW, flow.window.bytes());
        flow.measure(1_100_000);
        flow.rounds(1, DATAGRAM);
        assertTrue(flow.window.bytes() < RECEIVER_WINDOW * 3 / 4);
    }

    @Test
    void frequentSingleLossesShrinkAWindowToAFewDatagrams() {
        Flow flow = new Flow();
        for (long position = 0; position < 5000L * DATAGRAM; position += 10 * DATAGRAM) {
            flow.window.onLoss(position, DATAGRAM, position + flow.window.bytes());
        }
        assertEquals(4 * DATAGRAM, flow.window.bytes());
    }

    @Test
    void termsGrowForDelayAndNotForAQueue() {
        Flow far = new Flow();
        Flow queued = new Flow();
        queued.measure(100_000);
        for (int sample = 0; sample < 20; sample++) {
            far.measure(2_000_000);
            queued.measure(2_000_000);
        }
        assertTrue(far.roundTrips.needsLongerTerms());
        assertFalse(queued.roundTrips.needsLongerTerms());
    }

    private static final class Flow {
        final RoundTrips roundTrips = new RoundTrips(Sizing.MAX_TERM);
        final CongestionWindow window = new CongestionWindow(DATAGRAM, roundTrips);
        private long sent = 1000;
        private long now;

        /** Sends whole windows, and loses the last bytes of each. */
        void rounds(int count, int lost) {
            for (int round = 0; round < count; round++) {
                sent += window.bytes();
                window.onFull();
                if (lost > 0) {
                    window.onLoss(sent - lost, lost, sent);
                }
                window.onReport(sent, RECEIVER_WINDOW, sent);
            }
        }

        /** Sends a quarter of a term in one round trip. */
        void measure(long nanos) {
            sent += Sizing.MAX_TERM / 4;
            assertTrue(roundTrips.shouldAsk(sent, now));
            roundTrips.onEcho(now, now + nanos);
            now += nanos;
        }
    }
}

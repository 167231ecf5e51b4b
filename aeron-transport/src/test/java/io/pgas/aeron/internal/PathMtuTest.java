package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class PathMtuTest {
    private static final int FULL = 65_472;

    private final PathMtu path = new PathMtu(FULL);
    private long now;

    @Test
    void aGapThatIsNeverFilledShortensDatagramsAndThenEndsBatches() {
        assertTrue(loseOneGap());
        assertEquals(1408, path.mtu());
        assertTrue(loseOneGap());
        assertEquals(Sizing.MIN_MTU, path.mtu());
        assertTrue(path.allowsBatches());
        assertTrue(loseOneGap());
        assertFalse(path.allowsBatches());
        assertFalse(loseOneGap());
        assertTrue(path.adjust(now + SECONDS.toNanos(30)));
        assertTrue(path.allowsBatches());
    }

    @Test
    void theFullLengthIsTriedAgainLessOftenEachTime() {
        for (int seconds = 30; seconds <= 240; seconds *= 2) {
            assertTrue(loseOneGap());
            assertFalse(path.adjust(now + SECONDS.toNanos(seconds) - 1));
            now += SECONDS.toNanos(seconds);
            assertTrue(path.adjust(now));
            assertEquals(FULL, path.mtu());
            assertFalse(path.adjust(now));
        }
    }

    @Test
    void gapsThatMoveAndNaksThatQueuedUpInAPauseChangeNothing() {
        for (int nak = 0; nak < 100; nak++) {
            now += MILLISECONDS.toNanos(10);
            assertFalse(path.onNak(nak / 4, FULL, now - 1, now));
        }
        for (int nak = 0; nak < 100; nak++) {
            now += 1000;
            assertFalse(path.onNak(0, FULL, now - 1, now));
        }
        assertFalse(path.adjust(now));
    }

    private boolean loseOneGap() {
        for (int nak = 0; nak < 12; nak++) {
            now += MILLISECONDS.toNanos(10);
            path.onNak(0, FULL, now - 1, now);
        }
        return path.adjust(now);
    }
}

package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.collections.internal.partition.SharedPartition.bytes;
import static io.pgas.collections.internal.partition.SharedPartition.hash;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.pgas.testing.ManualClocks;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lifetimes while the date is stepped, the host reboots, and readers are on other hosts. */
class PartitionClockTest {
    private static final long MINUTE = 60_000;
    private static final long DAY = 86_400_000;

    private final TimedPartition timed = TimedPartition.create(new Policy(MINUTE, 0, 0), 2);
    private final SharedPartition map = timed.map();
    private final ManualClocks clocks = timed.clocks();

    @ParameterizedTest
    @ValueSource(longs = {-DAY, DAY})
    void steppingTheDateNeitherShortensNorLengthensALifetime(long step) {
        clocks.stepDate(step);
        assertLastsFor(MINUTE);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -DAY, DAY})
    void timeInWhichTheHostWasDownCounts(long earlierStep) {
        clocks.stepDate(earlierStep);
        clocks.advance(10_000);
        new Reaper(timed.partition()).recordTime();
        clocks.reboot(30_000);
        assertLastsFor(20_000);
    }

    @Test
    void aRebootWithAnEarlierDateBringsNothingBackAndTimeGoesOn() {
        clocks.advance(MINUTE + 1);
        // The other key has the same deadline, and nobody has looked at it.
        assertNull(map.get(1));
        map.set(2, 2);
        clocks.reboot(-DAY);
        assertEquals(Map.of(2L, 2L), map.contents());
        clocks.advance(MINUTE);
        assertEquals(2, map.get(2));
        clocks.advance(1);
        assertNull(map.get(2));
    }

    @Test
    void aReaderOnAHostWithASlowDateIsUnsureAsTheDeadlineNears() {
        ManualClocks slow = new ManualClocks();
        slow.reboot(-DAY);
        Partition elsewhere = timed.join(slow).partition();
        assertArrayEquals(bytes(0), elsewhere.peek(hash(0), bytes(0), NOTHING));
        Reaper primary = new Reaper(timed.partition());
        for (long passed = 0; passed < MINUTE; ) {
            long rest = Math.min(primary.recordTime(), MINUTE - passed);
            clocks.advance(rest);
            passed += rest;
        }
        assertSame(NOTHING, elsewhere.peek(hash(0), bytes(0), NOTHING));
    }

    private void assertLastsFor(long millis) {
        assertEquals(2, map.contents().size());
        clocks.advance(millis);
        assertEquals(0, map.get(0));
        clocks.advance(1);
        assertNull(map.get(0));
    }
}

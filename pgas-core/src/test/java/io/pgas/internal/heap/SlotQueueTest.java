package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SlotQueueTest {
    private final SlotQueue queue = new SlotQueue(PointerLayout.slotCount(PointerLayout.MIN_WIDTH));

    @Test
    void keepsItsOrderWhileItGrowsAtBothEnds() {
        Deque<Long> model = new ArrayDeque<>();
        Random random = new Random(1);
        for (long pointer = 1; pointer < 10_000 || !model.isEmpty(); pointer++) {
            int move = pointer < 10_000 ? random.nextInt(3) : 2;
            if (move == 0) {
                queue.addFirst(pointer, -pointer);
                model.addFirst(pointer);
            } else if (move == 1) {
                AttachedSegment[] segments = {null, new AttachedSegment(null, pointer, 0, -pointer, 0, null, queue)};
                queue.addLast(segments, 1, 2);
                model.addLast(pointer);
            } else if (!model.isEmpty()) {
                long first = model.removeFirst();
                assertEquals(first, queue.firstPointer());
                assertEquals(-first, queue.firstEntry());
                queue.dropFirst();
            }
            assertEquals(model.isEmpty(), queue.isEmpty());
            assertEquals(model.size() >= 1024, queue.isLong());
        }
    }

    @Test
    void aWrapCountsOnlyForItsSlotAndAgainstEarlierHandles() {
        long before = queue.wraps();
        queue.countWrap(5_000);
        long after = queue.wraps();
        queue.countWrap(5_001);

        assertTrue(queue.hasWrappedSince(5_000, before));
        assertFalse(queue.hasWrappedSince(5_000, after));
        for (long other : new long[] {0, 5_000 - 1024, 5_002, (1L << 32) - 1}) {
            assertFalse(queue.hasWrappedSince(other, before));
        }
    }
}

package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import java.util.SplittableRandom;

/**
 * Counts the elements in one rank's part of a list, in bounded time. A list stores no count, so this looks at its slots: at all of
 * them if they are few, and otherwise at one from each of as many equal ranges. The standard error is then under 0.6% of the slots.
 */
final class ElementCount {
    static final int MOST_SLOTS = 8192;

    private ElementCount() {}

    static long of(Pool pool, int rank) {
        Memory memory = pool.memory();
        SlotTable slots = new SlotTable(memory, pool.root(), rank);
        // The same sample each time, so that the figure changes only when the list does.
        SplittableRandom random = new SplittableRandom(0);
        try (Guard guard = pool.enter()) {
            long used = slots.used();
            long ranges = Math.min(used, MOST_SLOTS);
            long elements = 0;
            for (long range = 0; range < ranges; range++) {
                int start = (int) (range * used / ranges);
                int end = (int) ((range + 1) * used / ranges);
                long address = slots.protect(guard, slots.pointerAt(random.nextInt(start, end)));
                if (address != 0 && !Node.isRemoved(Node.link(memory, address))) {
                    elements += end - start;
                }
            }
            return elements;
        }
    }
}

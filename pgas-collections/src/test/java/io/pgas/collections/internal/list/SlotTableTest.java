package io.pgas.collections.internal.list;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SlotTableTest {
    private static final int RANK = 1023;

    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);
    private final Pool pool =
            Pools.of(((Cluster) cluster.rank(0)).route(0).heap()).create(ListKind.INSTANCE.poolKind());
    private final Guard guard = pool.enter();
    private final SlotTable slots = new SlotTable(pool.memory(), pool.root(), RANK);

    @AfterEach
    void stop() {
        guard.close();
        cluster.close();
    }

    @Test
    void aFreedSlotComesBackUnderAnotherPointer() {
        long first = assign();
        slots.release(guard, first);
        long second = assign();
        slots.release(guard, first);
        assertEquals(RANK, NodePointer.rank(second));
        assertEquals(NodePointer.slot(first), NodePointer.slot(second));
        assertEquals(0, slots.protect(guard, first));
        assertNotEquals(0, slots.protect(guard, second));
    }

    @Test
    void aSlotIsGivenUpRatherThanLetItsGenerationWrap() {
        slots.release(guard, assign());
        long last = NodePointer.of(RANK, 0, NodePointer.LAST_GENERATION);
        pool.memory().putLongVolatile(pool.root() + ListRoot.FREED, last);
        assertEquals(last, assign());
        assertNotEquals(0, slots.protect(guard, last));
        slots.release(guard, last);
        assertEquals(NodePointer.of(RANK, 1, 1), assign());
    }

    @Test
    void slotsSpanPagesAndMadeUpPointersFindNothing() {
        pool.memory().putLongVolatile(pool.root() + ListRoot.SLOTS_USED, (1 << 20) - 1);
        long below = assign();
        long above = assign();
        assertTrue(slots.protect(guard, below) > 0 && slots.protect(guard, above) > 0);
        assertEquals(0, slots.protect(guard, NodePointer.of(RANK - 1, 1 << 20, 1)));
        for (int slot : new int[] {0, (1 << 20) + 1, (1 << 20) + 1024, (1 << NodePointer.SLOT_BITS) - 1}) {
            assertEquals(0, slots.protect(guard, NodePointer.of(RANK, slot, 1)));
        }
    }

    private long assign() {
        return slots.assign(guard, guard.allocate(32));
    }
}

package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;

/**
 * Moves the nodes of one rank's share of a list. Links name slots, so no other rank takes part: see {@link SlotTable}. The pages
 * of slots stay, since they remember which pointers have been given out.
 */
final class ListRelocator implements Relocator {
    private final Memory memory;
    private final SlotTable slots;
    private final long removedLast;

    ListRelocator(Pool pool, int rank) {
        this.memory = pool.memory();
        this.slots = new SlotTable(memory, pool.root(), rank);
        this.removedLast = pool.root() + ListRoot.REMOVED_LAST;
    }

    /** A removed last node stays linked until another follows it, but needs no element. */
    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        long node = memory.getLongVolatile(removedLast);
        long address = node == 0 ? 0 : slots.protect(guard, node);
        if (address != 0 && !Node.isEmpty(memory, address)) {
            slots.tryMove(guard, evacuation, node, address);
        }
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        for (int slot = 0, used = slots.used(); slot < used; slot++) {
            long node = slots.pointerAt(slot);
            long address = slots.protect(guard, node);
            if (address != 0 && evacuation.contains(address)) {
                slots.tryMove(guard, evacuation, node, address);
            }
        }
    }
}

package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.util.BitSet;
import java.util.function.LongConsumer;

/**
 * Finds the blocks of one rank's share of a list for a sweep, and recovers its lost slots. A node that has a slot counts as
 * reached here, since only a walk across the ranks can tell whether it is linked.
 *
 * <p>A slot's word never comes back. So a slot is lost if its word names no node and stays the same from before the trace until
 * the operations of that time have ended, and the trace did not find it on the stack of freed slots.
 */
public final class SlotTracer implements Tracer {
    private final Pool pool;
    private final int rank;
    private final int ranks;
    private final SlotTable slots;
    private final BitSet suspects = new BitSet();
    private long[] words = {};

    public SlotTracer(Pool pool, int rank, int ranks) {
        this.pool = pool;
        this.rank = rank;
        this.ranks = ranks;
        this.slots = new SlotTable(pool.memory(), pool.root(), rank);
    }

    @Override
    public void prepare(Guard guard) {
        words = new long[slots.used()];
        for (int slot = 0; slot < words.length; slot++) {
            words[slot] = slots.word(slot);
            suspects.set(slot, ListRoot.nextGeneration(words[slot]) != 0);
        }
    }

    @Override
    public void trace(Guard guard, LongConsumer reached) {
        slots.pages().forEachBlock((page, _) -> reached.accept(page));
        forEachNode(guard, reached);
        if (!suspects.isEmpty()) {
            acquitStacked();
        }
    }

    @Override
    public void mend(Guard guard, Tally tally) {
        suspects.stream().filter(slot -> slots.word(slot) == words[slot]).forEach(slot -> {
            // The generation that was due may have been on the stack, where none must come twice.
            slots.push(slot, ListRoot.nextGeneration(words[slot]) + 1);
            tally.add(Tally.Item.LIST_SLOTS, 1);
        });
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        slots.pages().forEachBlock(reached::add);
        forEachNode(guard, node -> reached.add(node, Node.bytes(pool.memory(), node)));
        new LinkCheck(guard, pool, slots, rank, ranks).run();
    }

    /** Protecting a node finishes its move, so that its copy is named. */
    private void forEachNode(Guard guard, LongConsumer nodes) {
        for (int slot = slots.used() - 1; slot >= 0; slot--) {
            long address = slots.protect(guard, slots.pointerAt(slot));
            if (address != 0) {
                nodes.accept(address);
            }
        }
    }

    /**
     * A freed slot's word always names what was the top at some time, even if the slot has since been popped or is yet to be
     * pushed. So whatever stays on the stack, and has not been met, lies at or below the slot that is met next.
     */
    private void acquitStacked() {
        int slot = slots.top();
        for (long steps = 4L * slots.used(); slot != ListRoot.NO_SLOT; steps--) {
            if (steps == 0) {
                suspects.clear();
                return;
            }
            suspects.clear(slot);
            long word = slots.word(slot);
            slot = ListRoot.isInUse(word) || word == ListRoot.ABSENT ? slots.top() : ListRoot.below(word);
        }
    }
}

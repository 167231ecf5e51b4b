package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import java.util.BitSet;

/**
 * Checks the links within one rank's stored share of a list, whose blocks are sound. Links to other ranks are checked by
 * the walks that follow them.
 */
final class LinkCheck {
    private final Guard guard;
    private final Memory memory;
    private final long root;
    private final SlotTable slots;
    private final int rank;
    private final int ranks;
    private final int used;
    private final BitSet hasPredecessor = new BitSet();

    LinkCheck(Guard guard, Pool pool, SlotTable slots, int rank, int ranks) {
        this.guard = guard;
        this.memory = pool.memory();
        this.root = pool.root();
        this.slots = slots;
        this.rank = rank;
        this.ranks = ranks;
        this.used = slots.used();
    }

    void run() {
        long sentinel = root + ListRoot.SENTINEL;
        Damage.require(
                !Node.isRemoved(Node.link(memory, sentinel)) && Node.order(memory, sentinel) == 0,
                "its sentinel has been overwritten");
        checkLink(sentinel);
        for (int slot = 0; slot < used; slot++) {
            long word = slots.word(slot);
            if (ListRoot.isInUse(word)) {
                checkLink(ListRoot.address(word));
            }
        }
        checkWayToTail(sentinel);
        checkFreedSlots();
    }

    /** A node that is not removed and has a successor is linked. A removed one may have leaked, with a stale link. */
    private void checkLink(long address) {
        long link = Node.link(memory, address);
        if (link != Node.END && !Node.isRemoved(link) && follow(address, link) != 0) {
            Damage.require(!hasPredecessor.get(NodePointer.slot(link)), "two links lead to one node");
            hasPredecessor.set(NodePointer.slot(link));
        }
    }

    /** Follows the list for as long as it stays on this rank. If it ends here, the tail is at one of its last two nodes. */
    private void checkWayToTail(long sentinel) {
        long tail = memory.getLongVolatile(root + ListRoot.TAIL);
        if (tail != Scan.HEAD) {
            follow(sentinel, tail);
        }
        long before = Scan.HEAD;
        long node = Scan.HEAD;
        for (long address = sentinel; address != 0; ) {
            long successor = Node.successor(Node.link(memory, address));
            if (successor == Node.END) {
                Damage.require(tail == node || tail == before, "its links do not lead to its tail");
                return;
            }
            before = node;
            node = successor;
            address = follow(address, successor);
        }
    }

    /** Returns the address of a node that comes after the one at {@code from}, or 0 if it is on another rank. */
    private long follow(long from, long pointer) {
        Damage.require(
                NodePointer.isWellFormed(pointer) && NodePointer.rank(pointer) < ranks,
                "a link is no pointer to a node");
        if (NodePointer.rank(pointer) != rank) {
            return 0;
        }
        long address = NodePointer.slot(pointer) < used ? slots.protect(guard, pointer) : 0;
        Damage.require(address != 0, "a link leads to a node that does not exist");
        Damage.require(Node.order(memory, address) > Node.order(memory, from), "a link leads backwards");
        return address;
    }

    private void checkFreedSlots() {
        BitSet stacked = new BitSet();
        for (int slot = slots.top(); slot != ListRoot.NO_SLOT; slot = ListRoot.below(slots.word(slot))) {
            Damage.require(
                    slot >= 0
                            && slot < used
                            && !stacked.get(slot)
                            && slots.word(slot) != 0
                            && slots.word(slot) != ListRoot.ABSENT
                            && !ListRoot.isInUse(slots.word(slot)),
                    "its stack of free slots holds one that is not free");
            stacked.set(slot);
        }
    }
}

package io.pgas.collections.internal.list;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;

/**
 * Gives one rank's nodes their {@linkplain NodePointer pointers}, and finds a node by its pointer.
 *
 * <p><b>Correctness.</b> A page that an operation has found stays until that ends, and the slots of one that is dropped are free. A slot's generation
 * rises with each use, and a slot that has had its last generation is never used again, so a pointer is given out once. Freed
 * slots form a Treiber stack of the pointers that they will have next; each of those is pushed once, which rules out ABA. A
 * node is retired only after its slot has let go of it, so a hazard is good if the slot is afterwards seen unchanged. A
 * caller that dies leaks at most one slot, one node and one page, which a {@link SlotTracer} finds.
 *
 * <p>A node leaves its slot in two steps. One CAS on its link <i>forwards</i> it, to a copy or, if it is released, to nothing. So no
 * change of the link is lost, and a move and a release exclude each other. Whoever meets a forwarded node finishes: it gives the
 * copy the node's order, changes the slot, and if that was its own doing retires the node. An order may change until then, so
 * whoever has changed one looks at the link again, and starts over if that has been forwarded.
 */
final class SlotTable {
    private static final int NODE_HAZARD = 0;
    private static final int COPY_HAZARD = 1;
    private static final long NO_ORDER_YET = Long.MIN_VALUE;

    private final Memory memory;
    private final long root;
    private final int rank;
    private final SlotPages pages;

    SlotTable(Memory memory, long root, int rank) {
        this.memory = memory;
        this.root = root;
        this.rank = rank;
        this.pages = new SlotPages(memory, root);
    }

    /** Returns a new pointer to the block at {@code address}. */
    long assign(Guard guard, long address) {
        long pointer = popFreed();
        if (pointer == 0) {
            pointer = useDroppedPage(guard);
        }
        if (pointer == 0) {
            pointer = NodePointer.of(rank, useNewSlot(guard), 1);
        }
        memory.putLongRelease(slotOf(pointer), ListRoot.inUse(pointer, address));
        return pointer;
    }

    /** Gives the first unused slot to the block at {@code address}, under that generation. */
    void loadInUse(Guard guard, int generation, long address) {
        long pointer = NodePointer.of(rank, useNewSlot(guard), generation);
        memory.putLongRelease(slotOf(pointer), ListRoot.inUse(pointer, address));
    }

    /** Frees the first unused slot, which is to have that generation next, or none if that is 0. */
    void loadFree(Guard guard, int nextGeneration) {
        push(useNewSlot(guard), nextGeneration == 0 ? NodePointer.LAST_GENERATION + 1 : nextGeneration);
    }

    /**
     * Returns the node's address, protected by the guard's first hazard, or 0 if there is no such node any more. Its link may be
     * {@linkplain ListRoot#isForwarded forwarded} at any time, and then the caller asks again.
     */
    long protect(Guard guard, long pointer) {
        long slot = slotOf(pointer);
        while (slot != 0) {
            long word = memory.getLongVolatile(slot);
            long address = ListRoot.addressOf(pointer, word);
            if (address == 0) {
                break;
            }
            guard.protect(NODE_HAZARD, address);
            if (memory.getLongVolatile(slot) == word) {
                long link = Node.link(memory, address);
                if (!ListRoot.isForwarded(link)) {
                    return address;
                }
                finishForwarding(guard, pointer, address, ListRoot.copyOf(link));
            }
        }
        return 0;
    }

    /** Returns the pointer that a slot which has been used answers to, if it holds a node. */
    long pointerAt(int slot) {
        return NodePointer.of(rank, slot, ListRoot.generation(word(slot)));
    }

    /** Ends a pointer's life and retires its node. Does no harm if repeated, and never allocates. */
    void release(Guard guard, long pointer) {
        for (long address; (address = protect(guard, pointer)) != 0; ) {
            long link = Node.link(memory, address);
            if (!ListRoot.isForwarded(link) && Node.swapLink(memory, address, link, ListRoot.forwarded(0))) {
                finishForwarding(guard, pointer, address, 0);
                return;
            }
        }
    }

    /** Tries once to move a protected node. A removed one leaves its element behind. */
    void tryMove(Guard guard, Evacuation evacuation, long pointer, long address) {
        long link = Node.link(memory, address);
        if (ListRoot.isForwarded(link)) {
            return;
        }
        long copy = Node.isRemoved(link)
                ? Node.createStub(memory, evacuation, address, link, NO_ORDER_YET)
                : Node.createCopy(memory, evacuation, address, link, NO_ORDER_YET);
        if (copy != 0 && Node.swapLink(memory, address, link, ListRoot.forwarded(copy))) {
            finishForwarding(guard, pointer, address, copy);
        } else if (copy != 0) {
            guard.free(copy);
        }
    }

    private void finishForwarding(Guard guard, long pointer, long address, long copy) {
        long slot = slotOf(pointer);
        if (slot == 0) {
            // Another has finished, and the page has gone since.
            return;
        }
        long word = ListRoot.inUse(pointer, address);
        int next = NodePointer.generation(pointer) + 1;
        if (copy == 0) {
            if (memory.compareAndSetLong(slot, word, ListRoot.freed(next, top()))) {
                guard.retire(address);
                push(NodePointer.slot(pointer), next);
            }
            return;
        }
        Damage.require(copy != address, "a list's node has been moved to where it was");
        guard.protect(COPY_HAZARD, copy);
        if (memory.getLongVolatile(slot) == word) {
            Node.swapOrder(memory, copy, NO_ORDER_YET, Node.order(memory, address));
            if (memory.compareAndSetLong(slot, word, ListRoot.inUse(pointer, copy))) {
                guard.retire(address);
            }
        }
    }

    /** Offers a slot that is the caller's alone for reuse, unless it has had its last generation. */
    void push(int slot, int generation) {
        long top;
        do {
            top = memory.getLongVolatile(root + ListRoot.FREED);
            memory.putLongRelease(pages.addressOf(slot), ListRoot.freed(generation, slotOrNone(top)));
        } while (generation <= NodePointer.LAST_GENERATION
                && !memory.compareAndSetLong(root + ListRoot.FREED, top, NodePointer.of(rank, slot, generation)));
    }

    /** Returns the slot on top of the freed ones, or {@link ListRoot#NO_SLOT}. */
    int top() {
        return slotOrNone(memory.getLongVolatile(root + ListRoot.FREED));
    }

    /** Returns how many slots have been used. */
    int used() {
        long used = memory.getLongVolatile(root + ListRoot.SLOTS_USED);
        Damage.require(used >= 0 && used <= 1 << NodePointer.SLOT_BITS, "a list has used more slots than it can name");
        return (int) used;
    }

    /** Reads a slot that has been used. One whose page has been dropped reads as {@link ListRoot#ABSENT}. */
    long word(int slot) {
        long address = pages.addressOf(slot);
        Damage.require(
                address != 0 || (slot >= SlotPages.SLOTS && pages.wasMade(slot / SlotPages.SLOTS)),
                "a list has used a slot that it has no page for");
        return address == 0 ? ListRoot.ABSENT : memory.getLongVolatile(address);
    }

    SlotPages pages() {
        return pages;
    }

    /** Empties the stack of freed slots, and returns its top. The slots are the caller's, to push again with later generations. */
    int takeFreed() {
        return slotOrNone(memory.getAndSetLong(root + ListRoot.FREED, 0));
    }

    /** Returns a pointer to the first slot of a page that it has made anew, and frees the others; or 0. */
    private long useDroppedPage(Guard guard) {
        long first = pages.revive(guard);
        if (first == 0) {
            return 0;
        }
        for (int index = SlotPages.SLOTS - 1; index > 0; index--) {
            push(NodePointer.slot(first) + index, NodePointer.generation(first));
        }
        return NodePointer.of(rank, NodePointer.slot(first), NodePointer.generation(first));
    }

    private long popFreed() {
        while (true) {
            long top = memory.getLongVolatile(root + ListRoot.FREED);
            if (top == 0) {
                return 0;
            }
            long word = word(NodePointer.slot(top));
            if (ListRoot.isInUse(word) || word == ListRoot.ABSENT) {
                Damage.require(memory.getLongVolatile(root + ListRoot.FREED) != top, "a list's free slot is in use");
                continue;
            }
            // If these words are stale the top has changed, for good.
            int below = ListRoot.below(word);
            long next = below == ListRoot.NO_SLOT ? 0 : NodePointer.of(rank, below, ListRoot.generation(word(below)));
            if (memory.compareAndSetLong(root + ListRoot.FREED, top, next)) {
                return top;
            }
        }
    }

    private static int slotOrNone(long pointer) {
        return pointer == 0 ? ListRoot.NO_SLOT : NodePointer.slot(pointer);
    }

    /** Makes the pages before it takes the slot, so that attempts on a full heap use up nothing. */
    private int useNewSlot(Guard guard) {
        while (true) {
            long slot = memory.getLongVolatile(root + ListRoot.SLOTS_USED);
            if (slot >>> NodePointer.SLOT_BITS != 0) {
                throw new OutOfGlobalMemoryException(
                        "rank " + rank + " holds as many nodes of this list as it can name, " + slot
                                + "; remove some or append from another rank");
            }
            pages.provide(guard, (int) slot);
            if (memory.compareAndSetLong(root + ListRoot.SLOTS_USED, slot, slot + 1)) {
                return (int) slot;
            }
        }
    }

    /** Returns the address of the pointer's slot, or 0 if the pointer is made up. */
    private long slotOf(long pointer) {
        return NodePointer.rank(pointer) == rank ? pages.addressOf(NodePointer.slot(pointer)) : 0;
    }
}

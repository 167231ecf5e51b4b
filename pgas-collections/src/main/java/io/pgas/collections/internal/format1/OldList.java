package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.list.ListContents;
import io.pgas.collections.internal.names.Item;
import io.pgas.internal.memory.Damage;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one rank's share of a list of format 1, slot by slot. Links and the tail are pointers, which are kept as they are.
 *
 * <pre>
 * root      0  the sentinel    128  the tail    136  the last order    264  how many slots have been used
 *        1024  the addresses of pages of 1,024 addresses of pages of 1,024 slots
 *
 * pointer   rank:10 | slot:27 | generation:26 | 0
 * slot      generation:26 | the address of its {@link OldNode}:38; or, if free, its next generation:26 | 37 bits | 1; or 0
 * </pre>
 */
final class OldList {
    private static final int TAIL = 128;
    private static final int LAST_ORDER = 136;
    private static final int SLOTS_USED = 264;
    private static final int DIRECTORY = 1024;
    private static final int PAGE_SLOTS = 1024;
    private static final int MOST_SLOTS = 1 << 27;
    private static final int ADDRESS_BITS = 38;

    private final OldPart part;
    private final OldPools pools;
    private final OldPools.Blocks taken;
    private final BitSet hasPredecessor = new BitSet();
    private final int used;
    private final long[] pages;

    private OldList(OldPart part) {
        this.part = part;
        this.pools = part.pools();
        this.taken = pools.noBlocks(part.token());
        long count = part.rootWord(SLOTS_USED);
        Damage.require(count >= 0 && count <= MOST_SLOTS, "a list has used more slots than it can name");
        this.used = (int) count;
        this.pages = new long[Math.ceilDiv(used, PAGE_SLOTS)];
    }

    static void read(OldPart part, Consumer<Item> sink) {
        OldList list = new OldList(part);
        list.findPages();
        OldNode sentinel = OldNode.sentinel(part, 0);
        list.checkLink(sentinel);
        for (int slot = 0; slot < list.used; slot++) {
            sink.accept(list.readSlot(slot));
        }
        list.checkWayToTail(sentinel);
        sink.accept(ListContents.root(sentinel.link(), part.rootWord(TAIL), part.rootWord(LAST_ORDER)));
    }

    private void findPages() {
        for (int page = 0; page < pages.length; page++) {
            long addresses = part.rootWord(DIRECTORY + page / PAGE_SLOTS * Long.BYTES);
            if (page % PAGE_SLOTS == 0) {
                taken.add(addresses, PAGE_SLOTS * Long.BYTES);
            }
            pages[page] = pools.word(addresses + (long) (page % PAGE_SLOTS) * Long.BYTES);
            taken.add(pages[page], PAGE_SLOTS * Long.BYTES);
        }
    }

    private Item readSlot(int slot) {
        long word = word(slot);
        int generation = (int) (word >>> ADDRESS_BITS);
        if (word == 0 || (word & 1) != 0) {
            return ListContents.freeSlot(word == 0 ? 1 : generation);
        }
        Damage.require(generation != 0, "a slot has no generation");
        OldNode node = nodeIn(word);
        checkLink(node);
        return ListContents.node(generation, node.link(), node.order(), node.take(pools, taken));
    }

    /** A removed node may have leaked, with a link that is stale. Any other that has a successor is in the list. */
    private void checkLink(OldNode node) {
        if (node.link() != 0 && !node.isRemoved() && follow(node, node.link()) != null) {
            Damage.require(!hasPredecessor.get(slotOf(node.link())), "two links lead to one node");
            hasPredecessor.set(slotOf(node.link()));
        }
    }

    /** If the list never leaves this rank, the tail is at one of its last two nodes. */
    private void checkWayToTail(OldNode sentinel) {
        long tail = part.rootWord(TAIL);
        if (tail != 0) {
            follow(sentinel, tail);
        }
        long[] lastTwo = {0, 0};
        for (OldNode node = sentinel; node != null; node = follow(node, node.successor())) {
            if (node.successor() == 0) {
                Damage.require(tail == lastTwo[0] || tail == lastTwo[1], "its links do not lead to its tail");
                return;
            }
            lastTwo[0] = lastTwo[1];
            lastTwo[1] = node.successor();
        }
    }

    /** Returns a node that comes after {@code from}, or null if it is on another rank. */
    private @Nullable OldNode follow(OldNode from, long pointer) {
        long rank = pointer >>> 54;
        long generation = pointer >>> 1 & ((1 << 26) - 1);
        Damage.require(
                (pointer & 1) == 0
                        && generation != 0
                        && rank < part.descriptor().placement().endRank(),
                "a link is no pointer to a node");
        if (rank != part.rank()) {
            return null;
        }
        long word = slotOf(pointer) < used ? word(slotOf(pointer)) : 0;
        Damage.require(
                (word & 1) == 0 && word >>> ADDRESS_BITS == generation, "a link leads to a node that does not exist");
        OldNode node = nodeIn(word);
        Damage.require(node.order() > from.order(), "a link leads backwards");
        return node;
    }

    private OldNode nodeIn(long slotWord) {
        return OldNode.at(pools, taken, slotWord & ((1L << ADDRESS_BITS) - 1));
    }

    private long word(int slot) {
        return pools.word(pages[slot / PAGE_SLOTS] + (long) (slot % PAGE_SLOTS) * Long.BYTES);
    }

    private static int slotOf(long pointer) {
        return (int) (pointer >>> 27) & (MOST_SLOTS - 1);
    }
}

package io.pgas.collections.internal.format1;

import io.pgas.internal.memory.Damage;

/**
 * A node of a queue or a list of format 1.
 *
 * <pre>
 * 0  link: the successor or 0, with the low bit set if this element is removed    8  order    16  length    24  the element
 * </pre>
 */
record OldNode(long address, long link, long order, int length) {
    private static final int ELEMENT = 24;

    /** Reads a node that must be among the pool's blocks. */
    static OldNode at(OldPools pools, OldPools.Blocks blocks, long address) {
        blocks.require(address, ELEMENT);
        return new OldNode(
                address, pools.word(address), pools.word(address + 8), OldPools.length(pools.word(address + 16)));
    }

    /** Reads the sentinel of a chain, which has only a link and an order of 0. */
    static OldNode sentinel(OldPart part, int offset) {
        OldNode sentinel = new OldNode(0, part.rootWord(offset), part.rootWord(offset + 8), 0);
        Damage.require(!sentinel.isRemoved() && sentinel.order == 0, "its sentinel has been overwritten");
        return sentinel;
    }

    boolean isRemoved() {
        return (link & 1) != 0;
    }

    long successor() {
        return link & ~1L;
    }

    /** Adds the node to a set that must not have it yet, and returns its element. */
    byte[] take(OldPools pools, OldPools.Blocks taken) {
        taken.add(address, ELEMENT + length);
        return pools.bytes(address + ELEMENT, length);
    }
}

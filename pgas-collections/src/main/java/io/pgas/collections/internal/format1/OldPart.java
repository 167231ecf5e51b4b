package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.names.Descriptor;

/** One structure's part in a heap of format 1: the pool with that token, on that rank. */
record OldPart(OldPools pools, long token, int rank, Descriptor descriptor) {
    /** Returns the word at an offset in the structure's root. */
    long rootWord(int offset) {
        return pools.word(pools.root(token) + offset);
    }
}

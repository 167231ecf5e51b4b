package io.pgas.internal.pool;

import io.pgas.internal.heap.Heap;

/**
 * Collects the stripes of keys that a replicated shard's operation changes beyond those that its request names, as an eviction does.
 * The primary adds them to the operation's entry, so that no backup's reader finds such a key once the primary has denied it.
 */
public final class ChangedStripes {
    private long stripes;

    public static ChangedStripes of(Heap heap) {
        return heap.attachment(ChangedStripes.class, _ -> new ChangedStripes());
    }

    /** Only for a replicated heap, which one thread writes. */
    public void add(long more) {
        stripes |= more;
    }

    /** Returns those added since the last call. */
    public long take() {
        long taken = stripes;
        stripes = 0;
        return taken;
    }
}

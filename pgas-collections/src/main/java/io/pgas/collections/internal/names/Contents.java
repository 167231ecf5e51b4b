package io.pgas.collections.internal.names;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * How one kind of structure is dumped as {@link Item}s, and loaded from them.
 *
 * <p>Items are loaded in two ways. A restore {@linkplain #loader loads} them into a structure of a cluster of any size. A migration
 * {@linkplain #shardLoader rebuilds one shard} in its own heap, and may add items that keep what is particular to that shard.
 */
public interface Contents {
    /** Loads a structure that nobody else is using, batch by batch. */
    @FunctionalInterface
    interface Loader {
        /** Takes items that were dumped from one rank, in their order. */
        void load(int fromRank, List<Item> batch);
    }

    /**
     * Gives the items of a structure's shard on one rank, in order, while others go on using it. Each that is present throughout
     * is given once, and whole. The dump ends however fast others add, and holds one page of items at a time.
     */
    void dump(Structure structure, int rank, Consumer<Item> sink);

    /** Names an item's numbers for people, in a fixed order. Those that mean nothing to them are left out. */
    default Map<String, Long> describe(Item item) {
        return Map.of();
    }

    /** Tells whether {@link #dump} can give such an item. */
    boolean isValid(Item item);

    /** Tells whether a structure of this kind can have that parameter. */
    default boolean isValidParameter(long parameter) {
        return parameter == 0;
    }

    /** Returns the descriptor that a dumped structure has when it is restored into that cluster. */
    Descriptor resize(Descriptor dumped, Cluster cluster);

    Loader loader(Structure structure);

    /** Returns what takes the items of one shard, for an empty pool in a mapped heap that nobody else uses. */
    Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor);
}

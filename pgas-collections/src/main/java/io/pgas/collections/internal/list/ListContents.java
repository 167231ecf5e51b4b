package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Fetched;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Dumps and loads a list. Its order runs across the ranks, so the home rank's dump has all elements, each with the rank of its node.
 *
 * <p>One shard is rebuilt from other items: one for each slot in turn, and one for the root. They keep every {@link NodePointer},
 * since the nodes on other ranks link to them.
 */
public final class ListContents implements Contents {
    private static final int ELEMENT = 0;
    private static final int NODE = 1;
    private static final int FREE_SLOT = 2;
    private static final int ROOT = 3;

    /** The next slot holds a node. Its link is a pointer or 0, with the low bit set if the node is removed. */
    public static Item node(int generation, long link, long order, byte[] element) {
        return Item.of(NODE, element, generation, link, order);
    }

    /** The next slot is free, and is to have that generation next; 0 if it has had its last. */
    public static Item freeSlot(int nextGeneration) {
        return Item.ofNumbers(FREE_SLOT, nextGeneration);
    }

    /** The pointers to the first node and the tail, and the last order that was given out. All are 0 except on the home rank. */
    public static Item root(long first, long tail, long lastOrder) {
        return Item.ofNumbers(ROOT, first, tail, lastOrder);
    }

    /** Every node of the start has an order below that of a tip which is drawn then, which bounds the walk. */
    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        if (rank != structure.descriptor().parameter()) {
            return;
        }
        LinkedChain chain = new LinkedChain(structure, rank);
        long horizon = chain.tip().order();
        for (Place place = Place.START; place.order() < horizon; ) {
            Scan scan = chain.run(Scan.fetch(place, place.order(), Batches.MAX_ELEMENTS));
            for (Fetched each : scan.fetched()) {
                place = each.place();
                sink.accept(Item.of(ELEMENT, each.element(), NodePointer.rank(place.node())));
            }
            if (scan.hasEnded()) {
                return;
            }
        }
    }

    @Override
    public Map<String, Long> describe(Item item) {
        return Map.of();
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(1) && isRank(item.number(0));
    }

    @Override
    public boolean isValidParameter(long home) {
        return isRank(home);
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(
                Placement.everywhere(cluster.size()), Placement.registrarOf(dumped.name(), cluster.size()));
    }

    /** Keeps the nodes spread over the ranks, since no one heap need have room for them all. */
    @Override
    public Loader loader(Structure structure) {
        Shard<ListPart>[] parts = structure.shards(ListOperations.TABLE);
        int home = (int) structure.descriptor().parameter();
        List<LinkedChain> byOwner = IntStream.range(0, parts.length)
                .mapToObj(own -> new LinkedChain(parts, home, own))
                .toList();
        return (_, batch) -> batch.forEach(
                item -> byOwner.get((int) item.number(0) % parts.length).append(item.value()));
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        ListPart part = new ListPart(pool, heap.rank());
        return item -> {
            switch (item.type()) {
                case NODE -> part.loadNode((int) item.number(0), item.number(1), item.number(2), item.value());
                case FREE_SLOT -> part.loadFreeSlot((int) item.number(0));
                case ROOT -> part.loadRoot(item.number(0), item.number(1), item.number(2));
                default -> throw new IllegalArgumentException("a list's shard has no item of type " + item.type());
            }
        };
    }

    private static boolean isRank(long rank) {
        return rank >= 0 && rank < PointerLayout.MAX_RANKS;
    }
}

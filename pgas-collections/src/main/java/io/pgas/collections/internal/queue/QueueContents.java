package io.pgas.collections.internal.queue;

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
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.List;
import java.util.function.Consumer;

/** Dumps and loads a queue: an item for each element, from the head on. A load may exceed the capacity, as elements that were given back do. */
public final class QueueContents implements Contents {
    public static Item element(byte[] element) {
        return Item.of(0, element);
    }

    /** No element of the start has more offered ones before it than the queue held then, which bounds the walk. */
    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        QueueHandle queue = new QueueHandle(structure);
        long left = queue.size();
        Place place = Place.START;
        while (left > 0) {
            Scan scan = queue.run(Scan.fetch(place, place.order(), (int) Math.min(left, Batches.MAX_ELEMENTS)));
            for (Fetched each : scan.fetched()) {
                sink.accept(element(each.element()));
                place = each.place();
                // In a scan's order, the elements that were given back lie below this.
                left -= place.order() >= QueueRoot.RETURNED_ORDERS ? 1 : 0;
            }
            if (scan.hasEnded()) {
                return;
            }
        }
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(0);
    }

    @Override
    public boolean isValidParameter(long capacity) {
        return capacity > 0 && capacity <= Fifo.UNBOUNDED;
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        int home = dumped.placement().firstRank() % cluster.ranks().size();
        return dumped.placed(Placement.under(home, dumped.name(), cluster), dumped.parameter());
    }

    @Override
    public Loader loader(Structure structure) {
        Shard<Fifo> shard = structure.shard(
                QueueOperations.TABLE, structure.descriptor().placement().firstRank(), Fifo.UNBOUNDED);
        return (_, batch) -> {
            List<byte[]> rest = batch.stream().map(Item::value).toList();
            // A batch is cut short only by a full heap, and the next call then throws.
            while (!rest.isEmpty()) {
                rest = rest.subList(shard.get(QueueOperations.OFFER_ALL, rest), rest.size());
            }
        };
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        Fifo queue = new Fifo(pool, heap.events(), Fifo.UNBOUNDED);
        return item -> queue.offer(item.value());
    }
}

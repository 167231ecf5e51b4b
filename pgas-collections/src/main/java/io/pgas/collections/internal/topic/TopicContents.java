package io.pgas.collections.internal.topic;

import io.pgas.collections.internal.events.EventLog;
import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.function.Consumer;

/** A topic has no items: its messages are kept only for present subscribers, and none of those outlives the structure. */
final class TopicContents implements Contents {
    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {}

    @Override
    public boolean isValid(Item item) {
        return false;
    }

    @Override
    public boolean isValidParameter(long retainedBytes) {
        return retainedBytes > 0 && retainedBytes <= EventLog.MOST_RETAINED_BYTES;
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(Placement.on(Placement.registrarOf(dumped.name(), cluster.size())), dumped.parameter());
    }

    @Override
    public Loader loader(Structure structure) {
        return (_, _) -> {};
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        return _ -> {};
    }
}

package io.pgas.collections.internal.partition;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Finds a {@link Partition}'s blocks for a sweep, corrects its count, and checks it. */
public final class PartitionTracer implements Tracer {
    private final Partition partition;
    private final long seed;

    /** Takes the seed with which the partition's keys are {@linkplain KeyHash hashed}. */
    public PartitionTracer(Pool pool, BucketGeometry geometry, long seed) {
        this.partition = new Partition(pool, geometry);
        this.seed = seed;
    }

    @Override
    public void trace(Guard guard, LongConsumer reached) {
        ChangeFeed.blocksOf(partition.pool()).trace(guard, reached);
        partition.directory.forEachBlock(guard, (block, _, _) -> reached.accept(block));
        Cursor.of(guard, partition).walk(cursor -> {
            reached.accept(cursor.node());
            return true;
        });
    }

    @Override
    public List<Consumer<Guard>> repairs(Tally tally) {
        return new Recount(partition).steps(tally);
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        ChangeFeed.blocksOf(partition.pool()).check(guard, reached);
        new PartitionCheck(partition, seed, reached).run(Cursor.of(guard, partition));
    }
}

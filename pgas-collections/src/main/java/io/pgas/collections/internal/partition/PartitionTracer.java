package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.util.function.LongConsumer;

/**
 * Finds a {@link Partition}'s blocks for a sweep, and corrects its count.
 *
 * <p>An insertion changes the count before it links and a removal after it marks, each under its guard. So if the count has
 * stayed unchanged from before the trace until the operations of that time have ended, the trace met the same keys as the count
 * stands for, less those of the dead. Replacing a value disturbs neither.
 */
public final class PartitionTracer implements Tracer {
    private final Memory memory;
    private final Buckets buckets;
    private long excess;

    public PartitionTracer(Pool pool, BucketGeometry geometry) {
        this.memory = pool.memory();
        this.buckets = new Buckets(memory, pool.root(), geometry);
    }

    @Override
    public void prepare(Guard guard) {
        buckets.watchCount();
    }

    @Override
    public void trace(Guard guard, LongConsumer reached) {
        buckets.forEachBlock(reached);
        excess = buckets.count() - walk(Cursor.of(memory, guard, buckets), reached);
    }

    @Override
    public void mend(Guard guard, Tally tally) {
        if (excess > 0 && buckets.isCountUnchanged()) {
            buckets.addToCount(-excess);
            tally.add(Tally.Item.MISCOUNTS, excess);
        }
    }

    /** Returns the number of entries. The cursor unlinks the removed nodes that it meets. */
    private long walk(Cursor cursor, LongConsumer reached) {
        long position = 0;
        long beforeBucket = 0;
        long entries = 0;
        cursor.startAt(buckets.address(position));
        while (true) {
            switch (cursor.step(-1)) {
                case NODE -> {
                    reached.accept(cursor.node());
                    entries++;
                    cursor.passNode();
                }
                case BUCKET -> {
                    position = cursor.position();
                    beforeBucket = entries;
                }
                case LOST -> {
                    entries = beforeBucket;
                    cursor.startAt(buckets.address(position));
                }
                case LIMIT -> {
                    return entries;
                }
            }
        }
    }
}

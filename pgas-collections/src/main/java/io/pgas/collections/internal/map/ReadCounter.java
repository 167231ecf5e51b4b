package io.pgas.collections.internal.map;

import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.shard.Shard;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Counts one handle's hits and misses, and adds them to one of the map's partitions a second later.
 *
 * <p>An atomic addition would cost a mapped read a tenth of its speed, so threads add plainly, in cache lines that their ids pick. Two
 * that share a line may lose a count, and so does a process that ends.
 */
final class ReadCounter {
    private static final int LINES = 32;
    private static final int LINE_LONGS = 8;
    private static final long DELAY_MILLIS = 1000;

    private final Shard<Partition>[] shards;
    private final Executor later;

    /** Hits and then misses, at the start of each line but the first, which shares a cache line with the array's length. */
    private final long[] counts = new long[(LINES + 1) * LINE_LONGS];

    private final AtomicBoolean isScheduled = new AtomicBoolean();
    private long reportedHits;
    private long reportedMisses;
    private int nextShard;

    ReadCounter(Shard<Partition>[] shards, Executor executor) {
        this.shards = shards;
        this.later = CompletableFuture.delayedExecutor(DELAY_MILLIS, TimeUnit.MILLISECONDS, executor);
    }

    void count(boolean isHit) {
        int line = 1 + ((int) Thread.currentThread().threadId() & (LINES - 1));
        counts[line * LINE_LONGS + (isHit ? 0 : 1)]++;
        if (!isScheduled.get() && isScheduled.compareAndSet(false, true)) {
            later.execute(this::report);
        }
    }

    /** Reads that come while it waits for the partition are reported next, so a handle has one report under way at most. */
    private void report() {
        long hits = sum(0);
        long misses = sum(1);
        try {
            shards[nextShard].run(
                    MapOperations.COUNT_READS, Math.max(0, hits - reportedHits), Math.max(0, misses - reportedMisses));
        } catch (RuntimeException failure) {
            // Such as a lost rank, or this process closing.
            System.getLogger(ReadCounter.class.getName()).log(Level.DEBUG, "some reads go uncounted", failure);
            nextShard = (nextShard + 1) % shards.length;
        }
        reportedHits = hits;
        reportedMisses = misses;
        isScheduled.set(false);
        if ((sum(0) != hits || sum(1) != misses) && isScheduled.compareAndSet(false, true)) {
            later.execute(this::report);
        }
    }

    private long sum(int offset) {
        long sum = 0;
        for (int index = offset; index < counts.length; index += LINE_LONGS) {
            sum += counts[index];
        }
        return sum;
    }
}

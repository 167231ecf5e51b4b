package io.pgas.collections.internal.work;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.work.JobPages.Job;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Dumps and loads a work queue: an item for each job that is not acknowledged, with the number of its claims so far. A restored job can be
 * claimed at once, since no claim on the original can be used on it. A partition's jobs stay together, and so in their order.
 *
 * <p><b>Correctness of a dump.</b> A job moves from the queue to the table, where it keeps one slot until it is acknowledged, and
 * its order names it throughout. The jobs up to the head are all in the table, so one pass over that finds them. A walk along the
 * queue finds the rest, unless workers overtake it. The jobs that it skips then are in the table, and a second pass looks for their orders
 * alone. Jobs that were submitted after the start are left out, so the dump ends.
 */
public final class WorkContents implements Contents {
    private static final int JOB = 0;
    private static final int LEASED_JOB = 1;
    private static final int CLOCK = 2;

    /** A job that can be claimed. */
    public static Item job(byte[] job, long attempts) {
        return Item.of(JOB, job, attempts);
    }

    /** For one shard, before any {@link #job}: a job whose latest attempt has a lease until that time of the partition. */
    public static Item leasedJob(byte[] job, long attempts, long deadline) {
        return Item.of(LEASED_JOB, job, attempts, deadline);
    }

    /** For one shard: the words of its {@link PartitionTime}. */
    public static Item clock(long offset, long latest) {
        return Item.ofNumbers(CLOCK, offset, latest);
    }

    @Override
    public void dump(Structure structure, int rank, Consumer<Item> sink) {
        Shard<LeasedJobs> shard = structure.shard(WorkOperations.TABLE, rank);
        Consumer<Job> jobs = job -> sink.accept(job(job.bytes(), job.attempts()));
        long head = shard.run(WorkOperations.HEAD_ORDER);
        long last = shard.run(WorkOperations.LAST_ORDER);
        readTable(shard, 0, head, jobs);
        NavigableMap<Long, Long> skipped = readQueue(shard, head, last, jobs);
        if (!skipped.isEmpty()) {
            readTable(shard, head, skipped.lastEntry().getValue(), job -> {
                Map.Entry<Long, Long> range = skipped.floorEntry(job.order());
                if (range != null && job.order() <= range.getValue()) {
                    jobs.accept(job);
                }
            });
        }
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(1) && JobPages.isAttemptCount(item.number(0));
    }

    @Override
    public Descriptor resize(Descriptor dumped, int clusterSize) {
        return dumped.placed(Placement.everywhere(clusterSize), 0);
    }

    @Override
    public Loader loader(Structure structure) {
        Shard<LeasedJobs>[] shards = structure.shards(WorkOperations.TABLE);
        return (fromRank, batch) -> shards[fromRank % shards.length].run(
                WorkOperations.LOAD,
                batch.stream()
                        .map(item -> new Job(0, item.number(0), item.value()))
                        .toList());
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        LeasedJobs jobs = new LeasedJobs(pool, heap);
        return item -> {
            switch (item.type()) {
                case JOB -> jobs.submit(item.value(), item.number(0));
                case LEASED_JOB -> jobs.loadLeased(item.value(), item.number(0), item.number(1));
                case CLOCK -> jobs.loadClock(item.number(0), item.number(1));
                default -> throw new IllegalArgumentException("a work queue has no item of type " + item.type());
            }
        };
    }

    private static void readTable(Shard<LeasedJobs> shard, long after, long until, Consumer<Job> sink) {
        if (after == until) {
            return;
        }
        long from = 0;
        do {
            JobPages.Page page = shard.get(WorkOperations.TABLE_PAGE, new JobPages.Query(from, after, until));
            page.jobs().forEach(sink);
            from = page.next();
        } while (from != 0);
    }

    /** Returns the ranges of orders that the walk did not meet: each last order by its first. */
    private static NavigableMap<Long, Long> readQueue(
            Shard<LeasedJobs> shard, long head, long last, Consumer<Job> sink) {
        NavigableMap<Long, Long> skipped = new TreeMap<>();
        long expected = head + 1;
        for (JobPages.Query query = new JobPages.Query(0, head, last); query.after() < last; ) {
            JobPages.Page page = shard.get(WorkOperations.QUEUE_PAGE, query);
            for (Job job : page.jobs()) {
                if (job.order() > expected) {
                    skipped.put(expected, job.order() - 1);
                }
                expected = job.order() + 1;
                sink.accept(job);
            }
            query = new JobPages.Query(page.next(), page.reached(), last);
        }
        if (expected <= last) {
            skipped.put(expected, last);
        }
        return skipped;
    }
}

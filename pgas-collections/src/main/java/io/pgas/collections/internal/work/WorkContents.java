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
import io.pgas.internal.route.Cluster;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Dumps and loads a work queue: an item for each job that is not acknowledged, whose numbers are its attempts so far, the
 * date in milliseconds at which its delay ends or 0, and 1 if it is a dead letter. A job that was claimed can be claimed at once when
 * restored, since no claim on the original can be used on it. A partition's jobs stay together, and so in their order.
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
        for (int lane = 0; lane < LeasedJobs.LANES; lane++) {
            dump(shard, lane, job -> sink.accept(itemOf(job)));
        }
    }

    private static void dump(Shard<LeasedJobs> shard, int lane, Consumer<Job> jobs) {
        long head = shard.run(WorkOperations.HEAD_ORDER, lane, 0);
        long last = shard.run(WorkOperations.LAST_ORDER, lane, 0);
        readTable(shard, lane, 0, head, jobs);
        NavigableMap<Long, Long> skipped = readQueue(shard, lane, head, last, jobs);
        if (!skipped.isEmpty()) {
            readTable(shard, lane, head, skipped.lastEntry().getValue(), job -> {
                Map.Entry<Long, Long> range = skipped.floorEntry(job.order());
                if (range != null && job.order() <= range.getValue()) {
                    jobs.accept(job);
                }
            });
        }
    }

    @Override
    public Map<String, Long> describe(Item item) {
        Map<String, Long> numbers = new LinkedHashMap<>(Map.of("attempts", item.number(0)));
        if (item.number(1) != 0) {
            numbers.put("dueAtMillis", item.number(1));
        }
        if (item.number(2) != 0) {
            numbers.put("deadLetter", 1L);
        }
        return numbers;
    }

    @Override
    public boolean isValid(Item item) {
        return item.isElement(3)
                && JobPages.isAttemptCount(item.number(0))
                && item.number(1) >= 0
                && item.number(2) >>> 1 == 0;
    }

    @Override
    public Descriptor resize(Descriptor dumped, Cluster cluster) {
        return dumped.placed(Placement.spread(dumped.name(), cluster), 0);
    }

    @Override
    public Loader loader(Structure structure) {
        Shard<LeasedJobs>[] shards = structure.shards(WorkOperations.TABLE);
        return (fromRank, batch) -> shards[fromRank % shards.length].run(
                WorkOperations.LOAD, batch.stream().map(WorkContents::jobOf).toList());
    }

    @Override
    public Consumer<Item> shardLoader(Pool pool, Heap heap, Descriptor descriptor) {
        LeasedJobs jobs = new LeasedJobs(pool, heap);
        return item -> {
            switch (item.type()) {
                case JOB -> {
                    Job job = jobOf(item);
                    jobs.load(job.bytes(), job.attempts(), job.delayMillis(), job.isDeadLetter());
                }
                case LEASED_JOB -> jobs.loadLeased(item.value(), item.number(0), item.number(1));
                case CLOCK -> jobs.loadClock(item.number(0), item.number(1));
                default -> throw new IllegalArgumentException("a work queue has no item of type " + item.type());
            }
        };
    }

    private static Item itemOf(Job job) {
        if (job.isDeadLetter()) {
            return Item.of(JOB, job.bytes(), job.attempts(), 0, 1);
        }
        // Part of the present millisecond has gone already.
        return job.delayMillis() == 0
                ? job(job.bytes(), job.attempts())
                : Item.of(JOB, job.bytes(), job.attempts(), System.currentTimeMillis() + 1 + job.delayMillis());
    }

    private static Job jobOf(Item item) {
        long delay = Math.clamp(item.number(1) - System.currentTimeMillis(), 0, LeasedJobs.MAX_LEASE_MILLIS);
        return new Job(0, item.number(0), delay, item.number(2) != 0, item.value());
    }

    private static void readTable(Shard<LeasedJobs> shard, int lane, long after, long until, Consumer<Job> sink) {
        if (after == until) {
            return;
        }
        long from = 0;
        do {
            JobPages.Page page = shard.get(WorkOperations.TABLE_PAGE, new JobPages.Query(lane, from, after, until));
            page.jobs().forEach(sink);
            from = page.next();
        } while (from != 0);
    }

    /** Returns the ranges of orders that the walk did not meet: each last order by its first. */
    private static NavigableMap<Long, Long> readQueue(
            Shard<LeasedJobs> shard, int lane, long head, long last, Consumer<Job> sink) {
        NavigableMap<Long, Long> skipped = new TreeMap<>();
        long expected = head + 1;
        for (JobPages.Query query = new JobPages.Query(lane, 0, head, last); query.after() < last; ) {
            JobPages.Page page = shard.get(WorkOperations.QUEUE_PAGE, query);
            for (Job job : page.jobs()) {
                if (job.order() > expected) {
                    skipped.put(expected, job.order() - 1);
                }
                expected = job.order() + 1;
                sink.accept(job);
            }
            query = new JobPages.Query(lane, page.next(), page.reached(), last);
        }
        if (expected <= last) {
            skipped.put(expected, last);
        }
        return skipped;
    }
}

package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.work.ClaimRequest;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkHandle;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Jobs that are delivered until somebody finishes them. A worker claims a job for the length of a <em>lease</em> and
 * acknowledges it when done. If the lease ends first, the job is delivered again, so a worker that dies loses none.
 *
 * {@snippet :
 * WorkQueue<String> jobs = WorkQueue.open(pgas, "thumbnails", Codec.STRING);
 * jobs.submit("cat.png");
 *
 * WorkQueue.Claim<String> claim = jobs.take(Duration.ofSeconds(30));
 * render(claim.job());
 * claim.acknowledge();
 * }
 *
 * <p>A job can be submitted or released with a delay. With {@link Builder#maxAttempts}, one that keeps failing moves to the
 * {@link #deadLetters}.
 *
 * <p>Delivery is at least once, so a job must bear being run twice; acknowledgement succeeds at most once. Jobs are
 * spread over all ranks, off-heap, and have no order across them. A worker takes from its own rank first, then from its
 * host, then from the rest. Operations are lock-free, and any number of threads may share a handle. What a thread did
 * before submitting or releasing a job happens before the next claim of it.
 *
 * <p>A lease is positive and at most 365 days, or else {@link IllegalArgumentException} is thrown. It is timed by the
 * monotonic clock of the host that holds the job, and rounded up to milliseconds; in a replicated service, by
 * the primary's date. So is a delay, which is at most 365 days too, and is none if it is negative. A rank that is unavailable is passed
 * over, and its jobs wait for its return. One that has not answered for 3 s, or for 0.5 s in a call that waits for a
 * job, is passed over while another rank will serve. Every operation throws {@link IllegalStateException} once the
 * queue is destroyed or the caller's rank has closed, which also ends a wait.
 *
 * @param <E> the type of the jobs
 */
public final class WorkQueue<E> {
    private static final Duration LONGEST_LEASE = Duration.ofMillis(LeasedJobs.MAX_LEASE_MILLIS);

    private final Structure structure;
    private final Codec<E> codec;
    private final long maxAttempts;
    private final WorkHandle handle;

    private WorkQueue(Cluster cluster, Structure structure, Codec<E> codec, long maxAttempts) {
        this.structure = structure;
        this.codec = codec;
        this.maxAttempts = maxAttempts;
        this.handle =
                new WorkHandle(cluster, structure, ThreadLocalRandom.current().nextInt(cluster.size()));
    }

    /**
     * Opens the work queue of that name, creating an empty one if there is none. Any rank or client may at any time;
     * see {@linkplain io.pgas.collections##names names} for what it waits for and throws. This handle sets no limit on
     * attempts.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind or other codecs
     */
    public static <E> WorkQueue<E> open(Pgas pgas, String name, Codec<E> codec) {
        return builder(pgas, name, codec).open();
    }

    /** Returns a builder, which opens the work queue of that name with options. */
    public static <E> Builder<E> builder(Pgas pgas, String name, Codec<E> codec) {
        return new Builder<>(pgas, name, codec);
    }

    /** Returns the name by which this work queue was opened. */
    public String name() {
        return structure.descriptor().name();
    }

    /**
     * Stores a job on the next rank in turn that is available and has room. Does not wait for a worker.
     *
     * @throws NullPointerException if the job is null
     * @throws IllegalArgumentException if its encoding is above 16 MiB
     * @throws io.pgas.OutOfGlobalMemoryException if no rank has room; nothing was stored
     * @throws io.pgas.RankUnavailableException if no rank is available, or one was lost with the job on its way there. If the outcome
     *     is unknown, the job may have been stored, and submitting it again may make two.
     */
    public void submit(E job) {
        handle.submit(Encodings.toStore(codec, job, "job"));
    }

    /**
     * As {@link #submit(Object)}, but nobody can claim the job until the delay has passed. Jobs that are due come in no
     * particular order.
     *
     * @throws IllegalArgumentException also if the delay is above 365 days
     */
    public void submit(E job, Duration delay) {
        handle.submit(Encodings.toStore(codec, job, "job"), delayToMillis(delay));
    }

    /**
     * Claims a job for the length of the lease, or returns null if no available rank has one. Does not wait for a job:
     * the duration is not a timeout. Before it returns null, it waits for a rank that does not answer, up to the cluster's
     * timeout. Needs no memory in any heap.
     * It takes time logarithmic in the number of jobs that are claimed, released or dead letters.
     *
     * @throws io.pgas.RankUnavailableException if no rank is available
     */
    public @Nullable Claim<E> poll(Duration lease) {
        return claimOf(handle.claim(request(lease)));
    }

    /**
     * As {@link #poll(Duration)}, but waits up to {@code timeout} for a job to be submitted or released, or for a lease
     * or a delay to end. The lease starts with the claim. Waiting reserves nothing, and waiters are not served in any order.
     *
     * @throws InterruptedException with nothing claimed, if the thread is interrupted
     */
    public @Nullable Claim<E> poll(Duration lease, Duration timeout) throws InterruptedException {
        return claimOf(handle.claim(request(lease), TimeUnit.NANOSECONDS.convert(timeout)));
    }

    /** As {@link #poll(Duration, Duration)}, without a timeout. */
    public Claim<E> take(Duration lease) throws InterruptedException {
        return new Claim<>(this, Objects.requireNonNull(handle.claim(request(lease), Long.MAX_VALUE)));
    }

    /**
     * Returns how many jobs are not yet acknowledged, claimed and delayed ones included, and dead letters not. It adds
     * up the ranks one after another, so it is exact only while nobody changes them.
     *
     * @throws io.pgas.RankUnavailableException if any rank is unavailable
     */
    public long size() {
        return handle.size();
    }

    /** Returns the jobs that have used up their attempts. Any handle sees them all, whatever its own limit. */
    public DeadLetters<E> deadLetters() {
        return new DeadLetters<>(this);
    }

    /**
     * Discards the queue, its jobs and its dead letters for everybody, gives their memory back and frees the
     * {@linkplain io.pgas.collections##names name}. Calling it again does nothing, even to a new structure of this
     * name.
     *
     * @throws io.pgas.RankUnavailableException if a rank could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        structure.destroy();
    }

    private @Nullable Claim<E> claimOf(@Nullable Grant grant) {
        return grant == null ? null : new Claim<>(this, grant);
    }

    private ClaimRequest request(Duration lease) {
        return ClaimRequest.ofJob(toMillis(lease), maxAttempts);
    }

    private static long delayToMillis(Duration delay) {
        if (Objects.requireNonNull(delay, "a delay cannot be null").compareTo(LONGEST_LEASE) > 0) {
            throw new IllegalArgumentException("a delay is at most " + LONGEST_LEASE.toDays() + " days, not " + delay
                    + "; to wait longer, release the job with another delay when it comes");
        }
        return delay.isPositive() ? toMillis(delay) : 0;
    }

    private static long toMillis(Duration lease) {
        if (!Objects.requireNonNull(lease, "a lease cannot be null").isPositive()
                || lease.compareTo(LONGEST_LEASE) > 0) {
            throw new IllegalArgumentException("a lease is positive and at most " + LONGEST_LEASE.toDays()
                    + " days, not " + lease + "; choose a little more than a job takes, and extend it if need be");
        }
        return Math.ceilDiv(lease.toNanos(), 1_000_000);
    }

    /**
     * The options of one handle. The queue does not store them, so handles may differ, as during a redeploy.
     *
     * @param <E> the type of the jobs
     */
    public static final class Builder<E> {
        private final Pgas pgas;
        private final String name;
        private final Codec<E> codec;
        private long maxAttempts = ClaimRequest.NO_LIMIT;

        private Builder(Pgas pgas, String name, Codec<E> codec) {
            this.pgas = pgas;
            this.name = name;
            this.codec = codec;
        }

        /**
         * Makes this handle's claim with that {@linkplain Claim#attempt attempt} a job's last. If that claim is released
         * or its lease ends, the job becomes a dead letter. So does, without being delivered, a job that has had as many
         * attempts already when this handle comes to claim it. Only the workers need the limit.
         *
         * @throws IllegalArgumentException if the number is below 1
         */
        public Builder<E> maxAttempts(int attempts) {
            if (attempts < 1) {
                throw new IllegalArgumentException(
                        "maxAttempts is at least 1, not " + attempts + "; leave it out to set no limit");
            }
            maxAttempts = attempts;
            return this;
        }

        /** As {@link WorkQueue#open}, with these options. */
        public WorkQueue<E> open() {
            Cluster cluster = ((Cluster) pgas).structures();
            Placement placement = Placement.spread(name, cluster);
            Structure structure = Structure.open(cluster, name, WorkKind.INSTANCE, List.of(codec), placement, 0);
            return new WorkQueue<>(cluster, structure, codec, maxAttempts);
        }
    }

    /**
     * A queue's jobs that have used up their attempts. A job moves here atomically and once, and keeps its memory until
     * it is acknowledged. Workers never get it, unless it is resubmitted.
     *
     * <p>A dead letter is claimed on a lease like any job, and has no limit on attempts. {@link Claim#acknowledge}
     * discards it, and {@link Claim#resubmit} gives it back to the workers. If it is released or the lease ends, it is
     * still a dead letter.
     *
     * @param <E> the type of the jobs
     */
    public static final class DeadLetters<E> {
        private static final Duration RESUBMITTING_LEASE = Duration.ofSeconds(30);

        private final WorkQueue<E> queue;

        private DeadLetters(WorkQueue<E> queue) {
            this.queue = queue;
        }

        /** Returns how many there are, claimed ones included. It is as exact as {@link WorkQueue#size}, and throws as that does. */
        public long size() {
            return queue.handle.countDeadLetters();
        }

        /**
         * Reads them without claiming any, a page at a time and in no particular order. Each that is there throughout
         * comes once. The stream throws {@link io.pgas.RankUnavailableException} when it comes to a rank that is
         * unavailable, and whatever the codec throws.
         */
        public Stream<E> stream() {
            return queue.handle.deadLetters().map(queue.codec::decode);
        }

        /** Claims one, as {@link WorkQueue#poll(Duration)} does a job. */
        public @Nullable Claim<E> poll(Duration lease) {
            return queue.claimOf(queue.handle.claim(request(lease)));
        }

        /** Claims one, as {@link WorkQueue#poll(Duration, Duration)} does a job. */
        public @Nullable Claim<E> poll(Duration lease, Duration timeout) throws InterruptedException {
            return queue.claimOf(queue.handle.claim(request(lease), TimeUnit.NANOSECONDS.convert(timeout)));
        }

        /** Claims one, as {@link WorkQueue#take} does a job. */
        public Claim<E> take(Duration lease) throws InterruptedException {
            return new Claim<>(queue, Objects.requireNonNull(queue.handle.claim(request(lease), Long.MAX_VALUE)));
        }

        /**
         * Claims and resubmits one after another, and returns how many. It stops at the number that there were at the
         * start, so it ends even if they fail again at once. If it throws, the rest are still dead letters.
         */
        public long resubmitAll() {
            long resubmitted = 0;
            for (long left = size(); left > 0; left--) {
                Claim<E> claim = poll(RESUBMITTING_LEASE);
                if (claim == null) {
                    break;
                }
                resubmitted += claim.resubmit() ? 1 : 0;
            }
            return resubmitted;
        }

        private static ClaimRequest request(Duration lease) {
            return ClaimRequest.ofDeadLetter(toMillis(lease));
        }
    }

    /**
     * One delivery of a job. It <em>stands</em> until it is acknowledged, released or resubmitted, or until the job is
     * claimed again or becomes a dead letter; the end of the lease only allows the last two. Once it no longer stands, its methods return false and change nothing. Any
     * thread may use it.
     *
     * <p>Acknowledging, extending, releasing and resubmitting are atomic and need no memory in any heap. They throw
     * {@link io.pgas.RankUnavailableException} if the job's rank is unavailable, and are safe to repeat; after an
     * unknown outcome, false may mean that the first call worked. A claim outlasts 12 restarts of that rank. If the rank
     * goes back to an older copy of its heap, they throw {@link IllegalStateException}.
     *
     * @param <E> the type of the job
     */
    public static final class Claim<E> {
        private final WorkQueue<E> queue;
        private final Grant grant;

        private Claim(WorkQueue<E> queue, Grant grant) {
            this.queue = queue;
            this.grant = grant;
        }

        /**
         * Decodes the job. If the codec throws, the claim still stands, so a job that nobody can read can be
         * acknowledged.
         */
        public E job() {
            return queue.codec.decode(grant.job());
        }

        /**
         * Returns how often the job has been claimed since it was submitted or resubmitted, from 1 and up to
         * {@link Integer#MAX_VALUE}. That counts claims whose worker died or whose reply was lost, and those of it as a
         * dead letter.
         */
        public int attempt() {
            return (int) Math.min(grant.attempt(), Integer.MAX_VALUE);
        }

        /**
         * Ends the job for good. Returns false if the claim no longer stands, in which case another worker may run the
         * job.
         */
        public boolean acknowledge() {
            return queue.handle.change(grant, LeasedJobs.ACKNOWLEDGE);
        }

        /**
         * Makes the lease end that long from now, even if that is sooner. Returns false if the claim no longer stands.
         */
        public boolean extend(Duration lease) {
            return queue.handle.change(grant, toMillis(lease));
        }

        /**
         * Gives the job back, to be claimed again in its turn; after its last attempt, to the dead letters. Returns false
         * if the claim no longer stands.
         */
        public boolean release() {
            return queue.handle.change(grant, LeasedJobs.RELEASE);
        }

        /**
         * As {@link #release()}, but nobody can claim the job until the delay has passed. After its last attempt it
         * becomes a dead letter at once.
         *
         * @throws IllegalArgumentException if the delay is above 365 days
         */
        public boolean release(Duration delay) {
            return queue.handle.release(grant, delayToMillis(delay));
        }

        /**
         * Gives the job or dead letter to the workers at once, and counts its attempts from 1 again. Returns false if the
         * claim no longer stands.
         */
        public boolean resubmit() {
            return queue.handle.change(grant, LeasedJobs.RESUBMIT);
        }
    }
}

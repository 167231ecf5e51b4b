package io.pgas.collections.internal.work;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.shard.Waiters;
import io.pgas.collections.internal.work.WorkOperations.Submission;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * One process's way to a work queue: it picks the partition, and passes over ranks that are unavailable or silent. That is cheap,
 * because a call to a rank that is known to be either ends at once. A silent rank is waited for only if no other will serve.
 */
public final class WorkHandle {
    /** One claim in so many starts at the next partition in turn, so that a busy near one starves no other. */
    private static final int FAIR_TURN = 64;

    private static final long RETRY_NANOS = 50_000_000;

    private final Cluster cluster;
    private final int firstPartition;
    private final int ranks;
    private final Shard<LeasedJobs>[] partitions;
    private final Waiters<LeasedJobs> workers;
    private final Waiters<LeasedJobs> deadLetterTakers;

    // Races on these only make the turns less even.
    private int nextToSubmit;
    private int nextToSteal;
    private int nextFairTurn;
    private int claimsSinceFairTurn;

    /** Takes its turns from {@code firstRank} on. Handles that differ in it spread their first jobs. */
    public WorkHandle(Cluster cluster, Structure structure, int firstRank) {
        this.cluster = cluster;
        this.firstPartition = structure.descriptor().placement().firstRank();
        this.ranks = structure.descriptor().placement().ranks();
        this.partitions = structure.shards(WorkOperations.TABLE);
        this.workers = new Waiters<>(List.of(partitions), WorkOperations.HAS_JOB);
        this.deadLetterTakers = new Waiters<>(List.of(partitions), WorkOperations.HAS_DEAD_LETTER);
        this.nextToSubmit = firstRank % ranks;
        this.nextToSteal = firstRank % ranks;
        this.nextFairTurn = firstRank % ranks;
    }

    public void submit(byte[] job) {
        submit(job, 0);
    }

    /** Stores a job on the next rank in turn that is available and has room. */
    public void submit(byte[] job, long delayMillis) {
        Submission submission = new Submission(job, delayMillis);
        try {
            submit(submission, ranks == 1 ? null : Deadline.onSilence());
        } catch (DeadlineExceededException noOtherRank) {
            submit(submission, null);
        }
    }

    /** Claims a job, with no limit on attempts. */
    public @Nullable Grant claim(long leaseMillis) {
        return claim(ClaimRequest.ofJob(leaseMillis, ClaimRequest.NO_LIMIT));
    }

    /**
     * Claims from the own partition, or else a mapped one, or else any. Throws only if no rank is available. A silent rank may
     * hold jobs, so this finds none only once it has answered or the cluster's timeout has passed, and tries the others meanwhile.
     */
    public @Nullable Grant claim(ClaimRequest request) {
        Deadline timeout = null;
        while (true) {
            try {
                return claimAnywhere(request, ranks == 1 ? null : Deadline.onSilence(), null);
            } catch (DeadlineExceededException silent) {
                timeout = timeout != null ? timeout : Deadline.after(NANOSECONDS.convert(cluster.timeout()));
                if (timeout.hasPassed()) {
                    return claimAnywhere(request, Deadline.onSilence(), Deadline.onSilence());
                }
                Deadline pause = Deadline.after(RETRY_NANOS);
                pause.park();
                pause.restoreInterrupt();
            }
        }
    }

    /** Claims a job, waiting for one for at most {@code nanos}. */
    public @Nullable Grant claim(ClaimRequest request, long nanos) throws InterruptedException {
        return (request.deadLetter() ? deadLetterTakers : workers)
                .await(
                        nanos,
                        deadline -> claimAnywhere(request, ranks == 1 ? deadline : deadline.forOneAttempt(), deadline));
    }

    /** As {@link LeasedJobs#change}. */
    public boolean change(Grant grant, long leaseMillis) {
        return partitionOf(grant).get(WorkOperations.CHANGE, new WorkOperations.Change(grant, leaseMillis));
    }

    /** As {@link LeasedJobs#release}. */
    public boolean release(Grant grant, long delayMillis) {
        return partitionOf(grant).get(WorkOperations.RELEASE, new WorkOperations.Release(grant, delayMillis));
    }

    /** Counts the jobs that are neither acknowledged nor dead letters. */
    public long size() {
        return sum(WorkOperations.COUNT_JOBS);
    }

    public long countDeadLetters() {
        return sum(WorkOperations.COUNT_DEAD_LETTERS);
    }

    /** Reads the dead letters, a page at a time. */
    public Stream<byte[]> deadLetters() {
        return StreamSupport.stream(new DeadLetterReader(List.of(partitions)), false);
    }

    /** Repeats one of the two counts until it has a result. */
    static long count(Shard<LeasedJobs> partition, LongOperation<LeasedJobs> operation) {
        try {
            long count;
            do {
                count = partition.run(operation);
            } while (count == LeasedJobs.UNFINISHED);
            return count;
        } catch (OutOfGlobalMemoryException noRoomForPartition) {
            // The heap has been full since before the queue had a partition there, so it holds no job.
            return 0;
        }
    }

    private long sum(LongOperation<LeasedJobs> operation) {
        long sum = 0;
        for (Shard<LeasedJobs> partition : partitions) {
            sum += count(partition, operation);
        }
        return sum;
    }

    private Shard<LeasedJobs> partitionOf(Grant grant) {
        return partitions[grant.rank() - firstPartition];
    }

    private void submit(Submission job, @Nullable Deadline eachRank) {
        DeadlineExceededException silent = null;
        PgasException failure = null;
        int rank = nextToSubmit;
        for (int left = ranks; left > 0; left--, rank = after(rank)) {
            nextToSubmit = after(rank);
            boolean opened = false;
            try {
                partitions[rank].open(eachRank);
                opened = true;
                partitions[rank].run(WorkOperations.SUBMIT, job, eachRank);
                return;
            } catch (DeadlineExceededException passedOver) {
                silent = passedOver;
            } catch (RankUnavailableException unavailable) {
                if (opened && unavailable.outcome() == Outcome.UNKNOWN) {
                    // Trying another rank could make two jobs of one.
                    throw unavailable;
                }
                failure = unavailable;
            } catch (OutOfGlobalMemoryException full) {
                failure = full;
            }
        }
        throw silent != null ? silent : Objects.requireNonNull(failure);
    }

    /** Tries the partitions until one has a job, none has upkeep left that may yield one, or {@code overall} has passed. */
    private @Nullable Grant claimAnywhere(
            ClaimRequest request, @Nullable Deadline eachRank, @Nullable Deadline overall) {
        while (true) {
            Grant grant = tryEach(request, eachRank, overall);
            if (grant == null || !grant.isUnfinished()) {
                return grant;
            }
            if (overall != null && overall.hasPassed()) {
                return null;
            }
        }
    }

    /**
     * Tries each partition once. May give {@link Grant#UNFINISHED}.
     *
     * @param eachRank when to pass over a silent rank, or null for never
     * @param overall when to leave the remaining ranks out and to count the silent ones as unavailable, or null for never
     * @throws DeadlineExceededException if there is no job elsewhere, and a silent rank is still to be waited for
     */
    private @Nullable Grant tryEach(ClaimRequest request, @Nullable Deadline eachRank, @Nullable Deadline overall) {
        int first = cluster.rank();
        if (ranks > 1 && ++claimsSinceFairTurn >= FAIR_TURN) {
            claimsSinceFairTurn = 0;
            first = nextFairTurn;
            nextFairTurn = after(first);
        }
        RankUnavailableException failure = null;
        DeadlineExceededException silent = null;
        Deadline overrun = null;
        boolean answered = false;
        boolean unfinished = false;
        int start = nextToSteal;
        BitSet tried = new BitSet(0);
        // The first choice, then one round of the mapped partitions, then one of the others.
        for (int step = -1; step < 2 * ranks; step++) {
            int rank = step < 0 ? first : (start + step) % ranks;
            if (step < 0
                    ? rank < 0
                    : rank == first || tried.get(rank) || (step < ranks && !partitions[rank].wasMapped())) {
                continue;
            }
            if (step >= 0) {
                tried.set(rank);
            }
            try {
                Grant grant = partitions[rank].run(WorkOperations.CLAIM, request, eachRank);
                if (grant != null && grant.isUnfinished()) {
                    unfinished = true;
                } else if (grant != null) {
                    if (step >= 0) {
                        nextToSteal = after(rank);
                    }
                    return grant;
                }
                answered = true;
            } catch (DeadlineExceededException passedOver) {
                silent = passedOver;
                failure = new RankUnavailableException(rank, Outcome.NOT_APPLIED, "does not answer");
                if (overall != null && overall.hasPassed()) {
                    // Ranks that are known to be silent take no time. Those that are found to be must not add up.
                    overrun = overrun != null ? overrun : Deadline.after(overall.graceNanos() / 2);
                    if (overrun.hasPassed()) {
                        break;
                    }
                }
            } catch (RankUnavailableException unavailable) {
                failure = unavailable;
            } catch (OutOfGlobalMemoryException noRoomForPartition) {
                // The heap has been full since before the queue had a partition there, so it holds no job.
                answered = true;
            }
        }
        if (unfinished) {
            return Grant.UNFINISHED;
        }
        if (silent != null && (overall == null || overall.isTimed())) {
            throw silent;
        }
        if (failure != null && !answered) {
            throw failure;
        }
        return null;
    }

    private int after(int rank) {
        return rank + 1 == ranks ? 0 : rank + 1;
    }
}

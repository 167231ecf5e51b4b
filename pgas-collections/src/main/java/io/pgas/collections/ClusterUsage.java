package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Overview;
import io.pgas.collections.internal.names.StructureTotal;
import io.pgas.internal.runtime.RunningRank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How full a cluster's holders are, whether it is ready, and what its structures hold, as any rank or client sees it at about one
 * moment. Immutable. Taking one costs a request to each holder and shard, so it suits a health check and not every call.
 */
public final class ClusterUsage {
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

    /**
     * The memory of one rank: its heap, or in a replicated service its copies.
     *
     * @param rank its rank
     * @param reservedBytes how much it has taken
     * @param limitBytes how much it may take, by its limit and by the room in its file system
     */
    public record Holder(int rank, long reservedBytes, long limitBytes) {
        /** Returns the share of its limit that it has taken, where 1 is full. */
        public double fullness() {
            return limitBytes == 0 ? 0 : (double) reservedBytes / limitBytes;
        }
    }

    /**
     * One structure. The last four counts are 0 for a kind that has no such events.
     *
     * @param name the name by which it is opened
     * @param kind such as {@code map} or {@code queue}
     * @param reservedBytes the memory that one copy of it takes
     * @param entries its entries, elements, jobs or retained messages. A list stores no count, so this is estimated from a sample
     *     once it has had over 8,192 elements on one rank.
     * @param hits the reads that found their key
     * @param misses the reads that did not
     * @param evictions the entries that were removed to make room
     * @param expirations the entries that were removed when their time was up
     * @param isComplete false if the figures leave out a part that did not answer
     */
    public record Structure(
            String name,
            String kind,
            long reservedBytes,
            long entries,
            long hits,
            long misses,
            long evictions,
            long expirations,
            boolean isComplete) {}

    private final boolean replicated;
    private final boolean available;
    private final List<String> problems;
    private final List<Holder> holders;
    private final List<Integer> missingRanks;
    private final List<Structure> structures;

    private ClusterUsage(Overview overview) {
        List<Holder> measured = new ArrayList<>();
        for (Overview.Rank rank : overview.ranks()) {
            Overview.Fill fill = rank.fill();
            if (fill != null) {
                measured.add(new Holder(rank.rank(), fill.reservedBytes(), fill.limitBytes()));
            }
        }
        replicated = overview.survey() != null;
        available = overview.isComplete();
        problems = List.copyOf(overview.problems());
        holders = List.copyOf(measured);
        missingRanks = overview.ranks().stream()
                .filter(rank -> !rank.isUp())
                .map(Overview.Rank::rank)
                .toList();
        structures = overview.structures().stream().map(ClusterUsage::describe).toList();
    }

    /** As {@link #of(Pgas, Duration)}, with a timeout of 3 seconds, which outlasts a failover. */
    public static ClusterUsage of(Pgas pgas) {
        return of(pgas, USUAL_TIMEOUT);
    }

    /**
     * Asks all holders at once, and returns when they have answered or the timeout has passed. One that is down or silent is
     * {@linkplain #missingRanks missing}, and causes no exception. An interrupt is kept, and does not end the wait.
     *
     * @throws IllegalArgumentException unless the timeout is positive
     * @throws IllegalStateException if {@code pgas} has closed
     * @throws io.pgas.PgasException if the service is replicated, and this process has no network or that has failed
     */
    public static ClusterUsage of(Pgas pgas, Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("the timeout must be positive, not " + timeout);
        }
        return new ClusterUsage(
                Overview.take((RunningRank) pgas, timeout.compareTo(LONGEST_TIMEOUT) < 0 ? timeout : LONGEST_TIMEOUT));
    }

    /** Tells whether this is a service with three copies. */
    public boolean isReplicated() {
        return replicated;
    }

    /**
     * Tells whether every holder is up, and every copy in sync. A replicated service that lacks one holder is not ready, though it
     * {@linkplain #isAvailable serves} all calls.
     */
    public boolean isReady() {
        return problems.isEmpty();
    }

    /** Tells whether this member could reach all the data: every rank's heap, or every replicated shard's primary. */
    public boolean isAvailable() {
        return available;
    }

    /** Says, for people, what keeps the cluster from being {@linkplain #isReady ready}. */
    public List<String> problems() {
        return problems;
    }

    /** Returns the holders whose memory could be measured. With one copy, those on this host can be even while they are down. */
    public List<Holder> holders() {
        return holders;
    }

    /** Returns the ranks that are down, or did not answer in time. */
    public List<Integer> missingRanks() {
        return missingRanks;
    }

    /** Returns the structures in the order of their names. Unless all is {@linkplain #isAvailable available}, some may be left out. */
    public List<Structure> structures() {
        return structures;
    }

    /** Returns the structure of that name, if it is among the {@link #structures}. */
    public Optional<Structure> structure(String name) {
        return structures.stream().filter(each -> each.name.equals(name)).findFirst();
    }

    /** Describes all of it, for people. */
    @Override
    public String toString() {
        return (isReady() ? "ready" : "not ready " + problems) + ", " + holders + ", " + structures;
    }

    private static Structure describe(StructureTotal total) {
        Counts counts = total.counts();
        return new Structure(
                total.descriptor().name(),
                total.descriptor().kind().toString(),
                total.reservedBytes(),
                counts.entries(),
                counts.hits(),
                counts.misses(),
                counts.evictions(),
                counts.expirations(),
                total.isComplete());
    }
}

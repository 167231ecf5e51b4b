package io.pgas.collections.internal.work;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.work.Jobs.Outlook;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One process's way to a work queue: it picks the partition and the route, and passes over ranks that are unavailable. That is
 * cheap, because a call to a rank that is known to be down fails at once.
 */
public final class WorkHandle {
    /** One claim in so many starts at the next partition in turn, so that a busy near one starves no other. */
    private static final int FAIR_TURN = 64;

    private record Binding(Route route, @Nullable Heap heap, Jobs jobs) {}

    private final Cluster cluster;
    private final Structure structure;
    private final int ranks;

    /** A racy cache of immutable objects. */
    private final @Nullable Binding[] bindings;

    /** The partitions that were mapped when last used. It is replaced and never changed, so that one claim misses none. */
    private volatile BitSet mapped = new BitSet();

    // Races on these only make the turns less even.
    private int nextToSubmit;
    private int nextToSteal;
    private int nextFairTurn;
    private int claimsSinceFairTurn;

    /** Takes its turns from {@code firstRank} on. Handles that differ in it spread their first jobs. */
    public WorkHandle(Cluster cluster, Structure structure, int firstRank) {
        this.cluster = cluster;
        this.structure = structure;
        this.ranks = structure.descriptor().placement().ranks();
        this.bindings = new Binding[ranks];
        this.nextToSubmit = firstRank;
        this.nextToSteal = firstRank;
        this.nextFairTurn = firstRank;
    }

    public int ranks() {
        return ranks;
    }

    /** Returns a rank's partition by the route that leads to it now. */
    private Jobs partition(int rank) {
        return bind(rank).jobs();
    }

    /** Stores a job on the next rank in turn that is available and has room. */
    public void submit(byte[] job) {
        PgasException failure = null;
        int rank = nextToSubmit;
        for (int left = ranks; left > 0; left--, rank = after(rank)) {
            nextToSubmit = after(rank);
            Jobs jobs = null;
            try {
                jobs = partition(rank);
                jobs.submit(job);
                return;
            } catch (RankUnavailableException unavailable) {
                if (jobs != null && unavailable.outcome() == Outcome.UNKNOWN) {
                    // Trying another rank could make two jobs of one.
                    throw unavailable;
                }
                failure = unavailable;
            } catch (OutOfGlobalMemoryException full) {
                failure = full;
            }
        }
        throw Objects.requireNonNull(failure);
    }

    /** Claims from the own partition, or else a mapped one, or else any. Throws only if no rank is available. */
    public @Nullable Grant claim(long leaseMillis) {
        int first = cluster.rank();
        if (ranks > 1 && ++claimsSinceFairTurn >= FAIR_TURN) {
            claimsSinceFairTurn = 0;
            first = nextFairTurn;
            nextFairTurn = after(first);
        }
        RankUnavailableException failure = null;
        boolean answered = false;
        int start = nextToSteal;
        BitSet near = mapped;
        // The first choice, then one round of the mapped partitions, then one of the others.
        for (int step = -1; step < 2 * ranks; step++) {
            int rank = step < 0 ? first : (start + step) % ranks;
            if (step < 0 ? rank < 0 : rank == first || near.get(rank) != (step < ranks)) {
                continue;
            }
            try {
                Grant grant = partition(rank).claim(leaseMillis);
                if (grant != null) {
                    if (step >= 0) {
                        nextToSteal = after(rank);
                    }
                    return grant;
                }
                answered = true;
            } catch (RankUnavailableException unavailable) {
                failure = unavailable;
            } catch (OutOfGlobalMemoryException noRoomForPartition) {
                // The heap has been full since before the queue had a partition there, so it holds no job.
                answered = true;
            }
        }
        if (failure != null && !answered) {
            throw failure;
        }
        return null;
    }

    /** As {@link Jobs#change}. */
    public boolean change(Grant grant, long leaseMillis) {
        return partition(grant.rank()).change(grant, leaseMillis);
    }

    public long size() {
        long size = 0;
        for (int rank = 0; rank < ranks; rank++) {
            Jobs jobs;
            try {
                jobs = partition(rank);
            } catch (OutOfGlobalMemoryException noRoomForPartition) {
                continue;
            }
            size += jobs.size();
        }
        return size;
    }

    /** Tells whether a partition has a job to claim. If not, first sleeps until it may have, or for the bells' recheck time. */
    public boolean watch(int rank) throws InterruptedException {
        Binding way = bind(rank);
        Outlook outlook = way.jobs().arm();
        if (outlook.millis() > 0) {
            way.route().awaitBell(outlook.bell(), outlook.ticket(), TimeUnit.MILLISECONDS.toNanos(outlook.millis()));
        }
        return outlook.millis() == 0;
    }

    /** Tells whether every partition is known to be mapped, so that looking for a job sends nothing. */
    boolean isAllMapped() {
        return mapped.cardinality() == ranks;
    }

    private synchronized void noteRoute(int rank, boolean isMapped) {
        BitSet next = (BitSet) mapped.clone();
        next.set(rank, isMapped);
        mapped = next;
    }

    private int after(int rank) {
        return rank + 1 == ranks ? 0 : rank + 1;
    }

    @SuppressWarnings("ReferenceEquality") // A rank that has come back has a new route or heap.
    private Binding bind(int rank) {
        Route route = cluster.route(rank);
        Heap heap = route.heap();
        Binding known = bindings[rank];
        if (known == null || known.route() != route || known.heap() != heap) {
            Jobs jobs = heap == null
                    ? new ShippedJobs(route, rank, structure.token(rank))
                    : new LeasedJobs(structure.pool(rank, heap), heap);
            known = new Binding(route, heap, jobs);
            bindings[rank] = known;
            noteRoute(rank, heap != null);
        }
        return known;
    }
}

package io.pgas.collections.internal.names;

import io.pgas.internal.heap.Clocks;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Upkeep;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * Runs the {@link PeriodicWork} of a heap's structures, each when it is due. It reads the catalog only after one of them has asked
 * for upkeep, so an idle heap costs the same however many it has. All its state is on the Java heap, and a successor starts afresh.
 */
public final class KindUpkeep implements Upkeep {
    /** For {@link java.util.ServiceLoader}. */
    public static final class Provider implements Upkeep.Provider {
        public Provider() {}

        @Override
        public Upkeep create(Heap heap) {
            return new KindUpkeep(heap);
        }
    }

    private static final int STEP_VISITS = 2048;

    /** What it costs to ask a part that has nothing to do. */
    private static final int LEAST_VISITS = 16;

    /** Searching takes about a hundredth of a core. A holder leads a dozen shards, in which a visit costs more. */
    private static final long MICROS_PER_WASTED_VISIT = 10;

    private static final long MICROS_PER_WASTED_VISIT_IN_SHARD = 250;

    /** The allowance for searching adds up for this long, since steps are only started a few times a second. */
    private static final long SAVED_MICROS = 250_000;

    private static final long LISTING_REST_MICROS = 1_000_000;
    private static final long FAILURE_REST_MICROS = 5_000_000;

    private static final class Part {
        final Pool pool;
        final PeriodicWork work;
        long dueAt;
        boolean isWaitingToSearch;

        Part(Pool pool, PeriodicWork work) {
            this.pool = pool;
            this.work = work;
        }
    }

    private final Heap heap;
    private final Pools pools;
    private final Clocks clocks;
    private final long microsPerWastedVisit;
    private final Queue<Part> parts = new PriorityQueue<>(Comparator.comparingLong(part -> part.dueAt));
    private long seenRequests;
    private long nextListing = Long.MIN_VALUE;
    private long searchesPaidAt = Long.MIN_VALUE;

    private KindUpkeep(Heap heap) {
        this.heap = heap;
        this.pools = Pools.of(heap);
        this.clocks = Clocks.of(heap);
        this.microsPerWastedVisit =
                heap.memory().isReplicated() ? MICROS_PER_WASTED_VISIT_IN_SHARD : MICROS_PER_WASTED_VISIT;
    }

    @Override
    public boolean isDue() {
        long now = now();
        return needsListing(now) || hasDuePart(now);
    }

    @Override
    public void step() {
        long now = now();
        if (needsListing(now)) {
            list(now);
        }
        for (int visits = 0;
                visits < STEP_VISITS && hasDuePart(now) && heap.memory().hasRoomToGoOn(); ) {
            visits += LEAST_VISITS + run(parts.remove(), now);
        }
    }

    private int run(Part part, long now) {
        PeriodicWork.Step step;
        try {
            step = part.work.step();
        } catch (RuntimeException failure) {
            if (!part.pool.isLive()) {
                return 0;
            }
            part.dueAt = now + FAILURE_REST_MICROS;
            parts.add(part);
            throw failure;
        }
        if (step.wastedVisits() > 0) {
            searchesPaidAt = Math.max(searchesPaidAt, now - SAVED_MICROS) + step.wastedVisits() * microsPerWastedVisit;
        }
        if (step.restMillis() != Long.MAX_VALUE) {
            long rested = now + TimeUnit.MILLISECONDS.toMicros(step.restMillis());
            part.isWaitingToSearch = step.wastedVisits() > 0 && searchesPaidAt > rested;
            part.dueAt = part.isWaitingToSearch ? searchesPaidAt : rested;
            parts.add(part);
        }
        return step.visits();
    }

    /** Makes every part due, since a request does not say whose it is. */
    private void list(long now) {
        nextListing = now + LISTING_REST_MICROS;
        long requests = pools.upkeepRequests();
        Map<Long, Part> known = new HashMap<>();
        parts.forEach(part -> known.put(part.pool.token(), part));
        Iterable<Registration> registrations = new Catalog(pools).list();
        parts.clear();
        for (Registration registration : registrations) {
            Descriptor descriptor = registration.descriptor();
            Part part = known.get(registration.token());
            if (part == null && descriptor.isReadable()) {
                Pool pool = pools.open(registration.token(), descriptor.kind().poolKind());
                PeriodicWork work = descriptor.kind().periodicWork(pool, heap, descriptor);
                part = work == null ? null : new Part(pool, work);
            }
            if (part != null) {
                part.dueAt = part.isWaitingToSearch ? part.dueAt : now;
                parts.add(part);
            }
        }
        seenRequests = requests;
    }

    private boolean needsListing(long now) {
        return now >= nextListing && pools.upkeepRequests() != seenRequests;
    }

    private boolean hasDuePart(long now) {
        Part first = parts.peek();
        return first != null && first.dueAt <= now;
    }

    private long now() {
        return TimeUnit.MILLISECONDS.toMicros(clocks.sinceBoot());
    }
}

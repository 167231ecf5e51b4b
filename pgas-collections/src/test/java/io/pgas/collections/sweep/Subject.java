package io.pgas.collections.sweep;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Sweep;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The kinds of structure that are swept. */
enum Subject {
    /** Has tiny buckets, so that a few keys need blocks of both tiers. */
    MAP(MapKind.INSTANCE, 1, 0) {
        @Override
        Bag bag(Participant participant, Structure structure, LeaseClock clock) {
            Partition map = new Partition(
                    participant
                            .pools(0)
                            .open(
                                    structure.token(0),
                                    structure.descriptor().kind().poolKind()),
                    BucketGeometry.TINY);
            return new Bag(
                    item -> {
                        apply(map, KeyOp.PUT, item);
                        apply(map, KeyOp.REPLACE, item);
                    },
                    () -> {
                        List<Page.Item> first = map.page(0, 1, false).items();
                        return first.isEmpty()
                                ? null
                                : apply(
                                        map,
                                        KeyOp.REMOVE,
                                        decode(first.getFirst().key()));
                    },
                    map::count);
        }

        @Override
        List<Tally> sweep(Participant sweeper, Duration patience) {
            Tally tally = new Tally();
            Sweep.run(sweeper.pools(0), new TinyMaps(new Catalog(sweeper.pools(0))), patience, tally);
            return List.of(tally);
        }
    },
    QUEUE(QueueKind.INSTANCE, 1, Fifo.UNBOUNDED) {
        @Override
        Bag bag(Participant participant, Structure structure, LeaseClock clock) {
            QueueHandle queue = new QueueHandle(structure);
            return new Bag(item -> queue.offer(Codec.LONG.encode(item)), () -> decode(queue.poll()), queue::size);
        }
    },
    /** Has even items on the home rank and odd ones on the other. */
    LIST(ListKind.INSTANCE, 2, 0) {
        @Override
        Bag bag(Participant participant, Structure structure, LeaseClock clock) {
            var parts = structure.shards(ListOperations.TABLE);
            List<LinkedChain> chains = List.of(new LinkedChain(parts, 0, 0), new LinkedChain(parts, 0, 1));
            LinkedChain list = chains.getFirst();
            return new Bag(
                    item -> chains.get((int) item % 2).append(Codec.LONG.encode(item)),
                    () -> {
                        List<Scan.Fetched> first =
                                list.run(Scan.fetch(Scan.Place.START, 0, 1)).fetched();
                        byte[] element =
                                first.isEmpty() ? null : first.getFirst().element();
                        return element == null
                                        || list.run(Scan.removeFirst(element)).matches() == 0
                                ? null
                                : decode(element);
                    },
                    () -> list.run(Scan.count(Long.MAX_VALUE)).matches());
        }
    },
    WORK_QUEUE(WorkKind.INSTANCE, 1, 0) {
        @Override
        Bag bag(Participant participant, Structure structure, LeaseClock clock) {
            participant.heap(0).attachment(LeaseClock.class, _ -> clock);
            LeasedJobs jobs = new LeasedJobs(
                    participant
                            .pools(0)
                            .open(
                                    structure.token(0),
                                    structure.descriptor().kind().poolKind()),
                    participant.heap(0));
            return new Bag(
                    item -> jobs.submit(Codec.LONG.encode(item)),
                    () -> {
                        Grant grant = jobs.claim(1);
                        return grant != null && jobs.change(grant, LeasedJobs.ACKNOWLEDGE) ? decode(grant.job()) : null;
                    },
                    jobs::size);
        }
    };

    /**
     * One participant's handle on a structure, as a collection of distinct numbers.
     *
     * @param take removes some item; gives null if there is none, or a rival came first
     */
    record Bag(LongConsumer add, Supplier<Long> take, LongSupplier size) {}

    private record TinyMaps(Catalog catalog) implements Sweep.Structures {
        @Override
        public Tracer tracer(Pool pool) {
            return new PartitionTracer(
                    pool, pool.kind() == Catalog.POOL_KIND ? BucketGeometry.STANDARD : BucketGeometry.TINY, 0);
        }

        @Override
        public Set<Long> namedTokens() {
            return catalog.list().stream().map(each -> each.token()).collect(Collectors.toSet());
        }
    }

    final int ranks;

    @SuppressWarnings("ImmutableEnumChecker") // A kind has no state that changes.
    private final Kind kind;

    private final long parameter;

    Subject(Kind kind, int ranks, long parameter) {
        this.kind = kind;
        this.ranks = ranks;
        this.parameter = parameter;
    }

    abstract Bag bag(Participant participant, Structure structure, LeaseClock clock);

    List<Tally> sweep(Participant sweeper, Duration patience) {
        return ClusterSweep.run(sweeper, patience);
    }

    Structure open(Participant participant) {
        Structure structure =
                Structure.open(participant, "it", kind, List.of(), Placement.everywhere(ranks), parameter);
        IntStream.range(0, ranks).forEach(structure::token);
        return structure;
    }

    private static Long apply(Partition map, KeyOp op, long item) {
        byte[] key = Codec.LONG.encode(item);
        return decode(map.apply(op, Long.reverse(item % 16) | item, key, key, Partition.NOTHING));
    }

    private static Long decode(byte[] bytes) {
        return bytes == null ? null : Codec.LONG.decode(bytes);
    }
}

package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Verb.ADD;
import static io.pgas.testing.model.Verb.GET;
import static io.pgas.testing.model.Verb.PUT;
import static io.pgas.testing.model.Verb.PUT_IF_ABSENT;
import static io.pgas.testing.model.Verb.REMOVE;
import static io.pgas.testing.model.Verb.REMOVE_IF;
import static io.pgas.testing.model.Verb.REPLACE;
import static io.pgas.testing.model.Verb.REPLACE_IF;
import static io.pgas.testing.model.Verb.SET;
import static io.pgas.testing.model.Verb.STIR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A partition of the map. Keys 2n and 2n + 1 have one hash. Its buckets double at 1, 2, 4 and 7 entries. */
public class MapTrial extends Trial {
    static final List<Verb> VERBS =
            List.of(GET, PUT, SET, PUT_IF_ABSENT, REPLACE, REPLACE_IF, REMOVE, REMOVE_IF, ADD, STIR);

    static final List<Scenario> SCENARIOS = List.of(
            // One key is fought over.
            Scenario.after(Call.of(PUT, 0, 1)).lane(Call.of(ADD, 0, 1)).lane(Call.of(ADD, 0, 2), Call.of(REMOVE, 0, 0)),
            // Both insertions need a bucket that has no storage yet, and one of them doubles the buckets again.
            Scenario.after(Call.of(PUT, 0, 1), Call.of(PUT, 2, 2))
                    .lane(Call.of(PUT_IF_ABSENT, 6, 3))
                    .lane(Call.of(PUT, 4, 4), Call.of(PUT_IF_ABSENT, 6, 1)),
            // A reader's node and its predecessor are replaced, and their blocks reused.
            Scenario.after(Call.of(PUT, 0, 1), Call.of(PUT, 1, 2))
                    .lane(Call.of(GET, 1, 0))
                    .lane(Call.of(PUT, 1, 3), Call.of(REMOVE, 0, 0), Call.of(PUT, 0, 4)),
            // Neighbours go while a bucket is linked between them.
            Scenario.after(Call.of(PUT, 2, 1), Call.of(PUT, 4, 2), Call.of(PUT, 5, 3), Call.of(PUT, 0, 4))
                    .lane(Call.of(REMOVE, 2, 0), Call.of(REMOVE, 4, 0))
                    .lane(Call.of(PUT, 5, 1)));

    private static final Call[] FOUR_ENTRIES = {
        Call.of(PUT, 0, 1), Call.of(PUT, 2, 2), Call.of(PUT, 4, 3), Call.of(PUT, 6, 4)
    };

    /** The entries' buckets lie in chunks. A lane moves every block, or makes the table shrink. */
    static final List<Scenario> MOVES = List.of(
            Scenario.after(Call.of(PUT, 2, 1), Call.of(PUT, 3, 2))
                    .lane(Call.of(STIR))
                    .lane(Call.of(ADD, 2, 1), Call.of(REMOVE, 3, 0)),
            Scenario.after(FOUR_ENTRIES).lane(Call.of(STIR)).lane(Call.of(PUT, 5, 1), Call.of(GET, 6, 0)),
            Scenario.after(FOUR_ENTRIES).lane(Call.of(STIR)).lane(Call.of(STIR), Call.of(GET, 4, 0)),
            // A chunk is dropped while an insertion starts from one of its buckets, and wants it back.
            Scenario.after(
                            Call.of(PUT, 0, 1),
                            Call.of(PUT, 2, 2),
                            Call.of(PUT, 4, 3),
                            Call.of(PUT, 6, 4),
                            Call.of(PUT, 7, 1),
                            Call.of(REMOVE, 0, 0),
                            Call.of(REMOVE, 2, 0),
                            Call.of(REMOVE, 7, 0))
                    .lane(Call.of(REMOVE, 4, 0), Call.of(REMOVE, 6, 0))
                    .lane(Call.of(PUT, 7, 2), Call.of(GET, 6, 0)));

    /** A negative control: the reuse version never rises, so a read without a guard believes whatever it finds. */
    public static final class Unversioned extends MapTrial {
        /** The reader's node is replaced, and its block goes to another key. */
        static final List<Scenario> REUSE = List.of(Scenario.after(Call.of(PUT, 0, 1), Call.of(PUT, 1, 2))
                .lane(Call.of(GET, 0, 0))
                .lane(Call.of(SET, 0, 3), Call.of(SET, 1, 4)));

        public Unversioned() {
            world.heap(0).loseAdditionsTo(partitions.getFirst().pool().versionAddress());
        }
    }

    private static final int KIND = MapKind.INSTANCE.poolKind();

    private final long token = processes.getFirst().pools(0).create(KIND).token();
    final List<Partition> partitions =
            handles(process -> new Partition(process.pools(0).open(token, KIND), BucketGeometry.TINY));

    public MapTrial() {
        super(1);
    }

    @Override
    long apply(int process, Call call) {
        if (call.verb() == STIR) {
            Pool pool = partitions.get(process).pool();
            List<Long> blocks = new ArrayList<>();
            try (Guard guard = pool.enter()) {
                new PartitionTracer(pool, BucketGeometry.TINY, 0).trace(guard, blocks::add);
            }
            return EveryBlock.move(pool, new PartitionRelocator(pool, BucketGeometry.TINY), blocks);
        }
        byte[] result = partitions
                .get(process)
                .apply(
                        KeyOp.valueOf(call.verb().name()),
                        (call.key() / 2 * 5L) << 60,
                        Codec.LONG.encode((long) call.key()),
                        Codec.LONG.encode(call.value()),
                        Codec.LONG.encode(call.expected()));
        return result != null && result.length == 0 ? 1 : decode(result);
    }

    @Override
    List<Long> audit() {
        List<Long> values = IntStream.range(0, Call.KEYS)
                .mapToObj(key -> apply(0, Call.of(GET, key, 0)))
                .toList();
        assertEquals(
                values.stream().filter(value -> value != 0).count(),
                partitions.getFirst().count());
        return values;
    }
}

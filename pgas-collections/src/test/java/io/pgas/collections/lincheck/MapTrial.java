package io.pgas.collections.lincheck;

import static io.pgas.collections.model.Verb.ADD;
import static io.pgas.collections.model.Verb.GET;
import static io.pgas.collections.model.Verb.PUT;
import static io.pgas.collections.model.Verb.PUT_IF_ABSENT;
import static io.pgas.collections.model.Verb.REMOVE;
import static io.pgas.collections.model.Verb.REMOVE_IF;
import static io.pgas.collections.model.Verb.REPLACE;
import static io.pgas.collections.model.Verb.REPLACE_IF;
import static io.pgas.collections.model.Verb.SET;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.model.Call;
import io.pgas.collections.model.Verb;
import java.util.List;
import java.util.stream.IntStream;

/** A partition of the map. Keys 2n and 2n + 1 have one hash. Its buckets double at 1, 2, 4 and 7 entries. */
public final class MapTrial extends Trial {
    static final List<Verb> VERBS = List.of(GET, PUT, SET, PUT_IF_ABSENT, REPLACE, REPLACE_IF, REMOVE, REMOVE_IF, ADD);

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

    private static final int KIND = MapKind.INSTANCE.poolKind();

    private final long token = processes.getFirst().pools(0).create(KIND).token();
    private final List<Partition> partitions =
            handles(process -> new Partition(process.pools(0).open(token, KIND), BucketGeometry.TINY));

    public MapTrial() {
        super(1);
    }

    @Override
    long apply(int process, Call call) {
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

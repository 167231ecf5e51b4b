package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each operation of a partition, with its caller frozen or killed at each access. A key's tens are the top four bits of its
 * hash, so keys of one decade collide.
 */
class MapStepsTest {
    private static final int KIND = 2;
    private static final long KEY = 131;
    private static final long YES = -1;

    private static final List<Long> WITH_KEY = List.of(10L, 120L, 130L, 132L, KEY, 140L);

    /** The next insertion doubles the buckets. */
    private static final List<Long> WITHOUT_KEY = List.of(10L, 120L, 130L, 132L, 90L, 140L);

    /** The buckets have just doubled, so the victim's has yet to be given storage and linked. */
    private static final List<Long> JUST_DOUBLED = List.of(10L, 120L, 130L, 132L, KEY, 140L, 90L);

    private static final List<List<Call>> RIVALS = List.of(
            // The neighbours go, their blocks are reused, and the table grows.
            List.of(
                    new Call(KeyOp.GET, KEY, 0),
                    new Call(KeyOp.REMOVE, 132, 0),
                    new Call(KeyOp.PUT, 130, 5),
                    new Call(KeyOp.REMOVE, 120, 0),
                    new Call(KeyOp.REMOVE, 140, 0),
                    new Call(KeyOp.PUT, 150, 6),
                    new Call(KeyOp.PUT, 133, 7),
                    new Call(KeyOp.PUT, 20, 8),
                    new Call(KeyOp.PUT, 121, 9),
                    new Call(KeyOp.GET, KEY, 0)),
            // The key itself is fought over.
            List.of(
                    new Call(KeyOp.ADD, KEY, 1000),
                    new Call(KeyOp.REMOVE, KEY, 0),
                    new Call(KeyOp.PUT, 30, 4),
                    new Call(KeyOp.PUT, 40, 4),
                    new Call(KeyOp.PUT_IF_ABSENT, KEY, 2000)));

    /** An operation whose expected value, if it has one, is the key's first value: the key itself. */
    private record Call(KeyOp op, long key, long value) {
        Long on(Partition partition) {
            byte[] keyBytes = Codec.LONG.encode(key);
            byte[] result = partition.apply(op, (key / 10) << 60, keyBytes, Codec.LONG.encode(value), keyBytes);
            if (result == null) {
                return null;
            }
            return result.length == 0 ? YES : Codec.LONG.decode(result);
        }

        Long on(Map<Long, Long> model) {
            return switch (op) {
                case GET -> model.get(key);
                case CONTAINS -> yesIf(model.containsKey(key));
                case PUT -> model.put(key, value);
                case SET -> {
                    model.put(key, value);
                    yield null;
                }
                case PUT_IF_ABSENT -> model.putIfAbsent(key, value);
                case REPLACE -> model.replace(key, value);
                case REPLACE_IF -> yesIf(model.replace(key, key, value));
                case REMOVE -> model.remove(key);
                case REMOVE_IF -> yesIf(model.remove(key, key));
                case DELETE -> yesIf(model.remove(key) != null);
                case ADD -> model.merge(key, value, Long::sum);
            };
        }

        private static Long yesIf(boolean yes) {
            return yes ? YES : null;
        }
    }

    /** A partition with its first keys, as two processes see it. */
    private static final class Table {
        final ArrayWorld world = new ArrayWorld(1, 64);
        final Participant victim = world.join(0);
        final Participant other = world.join(0);
        final Pool pool = other.pools(0).create(KIND);
        final Partition others = new Partition(pool, BucketGeometry.TINY);
        final Partition victims = new Partition(victim.pools(0).open(pool.token(), KIND), BucketGeometry.TINY);

        Table(List<Long> keys) {
            keys.forEach(key -> new Call(KeyOp.PUT, key, key).on(others));
        }

        /** Removes all entries, lets the table shrink, and counts the blocks that are not linked. */
        long leakedBlocks() {
            assertEquals(0, others.clearPage(0, 100));
            other.pools(0).compact(pool, new PartitionRelocator(pool, BucketGeometry.TINY));
            other.pools(0).tidy();
            // A count that is too high keeps a chunk or two.
            Set<Long> linked = new HashSet<>();
            try (Guard guard = pool.enter()) {
                new PartitionTracer(pool, BucketGeometry.TINY, 0).trace(guard, linked::add);
            }
            return pool.usage().blocks() - linked.size();
        }
    }

    static Stream<Arguments> operations() {
        return Stream.of(KeyOp.values()).flatMap(op -> Stream.of(Fate.values()).map(fate -> Arguments.of(op, fate)));
    }

    @ParameterizedTest
    @MethodSource("operations")
    void theOthersGoOnAndTheOperationIsWholeOrAbsent(KeyOp op, Fate fate) {
        for (List<Long> keys : List.of(WITH_KEY, WITHOUT_KEY, JUST_DOUBLED)) {
            for (List<Call> rivals : RIVALS) {
                int steps = EveryStep.check(fate, () -> scene(keys, new Call(op, KEY, 77), rivals, fate));
                assertTrue(steps > 5, "steps: " + steps);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void iterationGivesEachLastingKeyOnceWhateverHappensAroundIt(Fate fate) {
        EveryStep.check(fate, () -> {
            Table table = new Table(WITH_KEY);
            Map<Long, Long> seen = new HashMap<>();
            return new Scene(
                    table.victim,
                    () -> seen.putAll(contents(table.victims)),
                    () -> RIVALS.getFirst().forEach(call -> call.on(table.others)),
                    () -> {
                        Map<Long, Long> found = table.victim.isAlive() ? seen : contents(table.others);
                        assertTrue(found.keySet().containsAll(List.of(10L, 130L, KEY)), found::toString);
                        assertEquals(KEY, found.get(KEY));
                    });
        });
    }

    @ParameterizedTest
    @EnumSource
    void memoryLevelsOffUnderChurnWhereverAWriterStops(Fate fate) {
        EveryStep.check(fate, () -> {
            Table table = new Table(WITH_KEY);
            long before = table.pool.usage().blocks();
            Consumer<Partition> write = new Call(KeyOp.PUT, KEY, 1)::on;
            return new Scene(
                    table.victim,
                    () -> write.accept(table.victims),
                    () -> {
                        for (int round = 0; round < 100; round++) {
                            write.accept(table.others);
                        }
                        long grown = table.pool.usage().blocks() - before;
                        assertTrue(grown <= 8, "grew by " + grown + " blocks");
                    },
                    () -> assertEquals(1, contents(table.others).get(KEY)));
        });
    }

    private static Scene scene(List<Long> keys, Call call, List<Call> rivals, Fate fate) {
        Table table = new Table(keys);
        List<Long> victimsResult = new ArrayList<>();
        List<Long> rivalsResults = new ArrayList<>();
        return new Scene(
                table.victim,
                () -> victimsResult.add(call.on(table.victims)),
                () -> rivals.forEach(rival -> rivalsResults.add(rival.on(table.others))),
                () -> {
                    Map<Long, Long> contents = contents(table.others);
                    boolean explained = false;
                    // At -1 the victim's operation is absent, which only its death allows.
                    for (int place = victimsResult.isEmpty() ? -1 : 0; place <= rivals.size(); place++) {
                        Map<Long, Long> model = new HashMap<>();
                        keys.forEach(key -> model.put(key, key));
                        boolean fits = true;
                        for (int turn = 0; turn <= rivals.size(); turn++) {
                            if (turn == place) {
                                Long result = call.on(model);
                                fits &= victimsResult.isEmpty() || Objects.equals(victimsResult.getFirst(), result);
                            }
                            fits &= turn == rivals.size()
                                    || Objects.equals(
                                            rivalsResults.get(turn),
                                            rivals.get(turn).on(model));
                        }
                        explained |= fits && model.equals(contents);
                    }
                    assertTrue(explained, () -> "no order gives " + victimsResult + rivalsResults + contents);
                    int allowed = fate == Fate.KILLED ? 1 : 0;
                    long overcount = table.others.count() - contents.size();
                    assertTrue(overcount >= 0 && overcount <= allowed, "the count is off by " + overcount);
                    long leaked = table.leakedBlocks();
                    assertTrue(leaked >= 0 && leaked <= 2L * allowed, leaked + " blocks leaked");
                });
    }

    private static Map<Long, Long> contents(Partition partition) {
        Map<Long, Long> contents = new HashMap<>();
        long from = 0;
        do {
            Page page = partition.page(from, 2, true);
            for (Page.Item item : page.items()) {
                assertNull(contents.put(Codec.LONG.decode(item.key()), Codec.LONG.decode(item.value())), "twice");
            }
            from = page.next();
        } while (from != 0);
        return contents;
    }
}

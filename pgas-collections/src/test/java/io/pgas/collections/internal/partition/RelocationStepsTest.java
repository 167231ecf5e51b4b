package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.SharedPartition.bytes;
import static io.pgas.collections.internal.partition.SharedPartition.hash;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Moving blocks, and growing and shrinking the table, with the caller frozen or killed at each access. */
class RelocationStepsTest {
    /** The operations are long, so the short run tries only some of their steps. */
    private static final int STRIDE = Integer.getInteger("pgas.steps.stride", 23);

    /** Keys below {@link #LASTING} stay, the victim's follow, and the rivals add theirs from {@link #THEIRS} on. */
    private static final int LASTING = 2;

    private static final int KEYS = 8;
    private static final int THEIRS = 100;

    enum Victim {
        COMPACTS(SharedPartition::compact),
        SHRINKS(map -> LongStream.range(LASTING, KEYS).forEach(map::remove)),
        GROWS(map -> LongStream.range(KEYS, 2 * KEYS).forEach(key -> map.set(key, key))),
        ITERATES(map -> assertTrue(map.contents().keySet().containsAll(List.of(0L, 1L)))),
        ADDS(map -> map.partition().add(hash(THEIRS), bytes(THEIRS), 0));

        @SuppressWarnings("ImmutableEnumChecker") // These have no state.
        private final Consumer<SharedPartition> work;

        Victim(Consumer<SharedPartition> work) {
            this.work = work;
        }
    }

    enum Rivals {
        REPLACE_AND_COMPACT {
            @Override
            void work(SharedPartition map, Map<Long, Long> model) {
                for (long key = 0; key < LASTING; key++) {
                    set(map, model, key, 1000 + key);
                }
                map.compact();
            }
        },
        /** The same positions come back, in other chunks. */
        GROW_SHRINK_AND_GROW {
            @Override
            void work(SharedPartition map, Map<Long, Long> model) {
                long[] keys = LongStream.range(THEIRS + 1, THEIRS + 13).toArray();
                LongStream.of(keys).forEach(key -> map.set(key, key));
                LongStream.of(keys).forEach(map::remove);
                map.compact();
                LongStream.of(keys).limit(6).forEach(key -> set(map, model, key, key));
            }
        };

        abstract void work(SharedPartition map, Map<Long, Long> model);

        static void set(SharedPartition map, Map<Long, Long> model, long key, long value) {
            map.set(key, value);
            model.put(key, value);
        }
    }

    static Stream<Arguments> cases() {
        return Stream.of(Victim.values())
                .flatMap(victim -> Stream.of(Fate.values()).map(fate -> Arguments.of(victim, fate)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void noEntryIsLostAndTheTableStillShrinksToNothing(Victim victim, Fate fate) {
        for (Rivals rivals : Rivals.values()) {
            EveryStep.check(
                    fate,
                    victim == Victim.ADDS ? 1 : STRIDE,
                    () -> scene(SharedPartition.create(KEYS), victim, rivals, fate));
        }
    }

    @Test
    void catchesAMoveThatIsAReadAndAWrite() {
        assertCaught(() -> {
            SharedPartition others = SharedPartition.create(KEYS);
            others.world().heap(0).tearSwapsAt(others.linkedBlocks()::contains);
            return scene(others, Victim.COMPACTS, Rivals.REPLACE_AND_COMPACT, Fate.FROZEN);
        });
    }

    @Test
    void catchesAChunkThatIsTakenFromALivingOwner() {
        assertCaught(() -> {
            SharedPartition others = SharedPartition.create(KEYS);
            Scene sound = scene(others, Victim.GROWS, Rivals.GROW_SHRINK_AND_GROW, Fate.FROZEN);
            Runnable disowning = () -> {
                try (Guard guard = others.pool().enter()) {
                    others.partition().directory.forEachBlock(guard, (block, _, isChunk) -> {
                        if (isChunk) {
                            others.pool().memory().putLongVolatile(block, 0);
                        }
                    });
                }
                sound.meanwhile().run();
            };
            return new Scene(sound.victim(), sound.operation(), disowning, sound.check());
        });
    }

    @Test
    void compactionMovesEveryBlock() {
        SharedPartition map = SharedPartition.create(KEYS);
        List<Long> before = map.linkedBlocks();
        assertTrue(before.size() > KEYS + 2, "it has a directory and chunks");
        map.compact();
        List<Long> after = map.linkedBlocks();
        IntStream.range(0, before.size()).forEach(index -> assertNotEquals(before.get(index), after.get(index)));
        assertEquals(before.size(), map.usedBlocks());
    }

    @Test
    void anEntryWithADeadlineIsReadMovedAndCheckedLikeAnyOther() {
        SharedPartition map = SharedPartition.create(0);
        map.partition().store(KeyOp.SET, hash(5), bytes(5), bytes(55), Partition.NOTHING, Lifetime.own(1_000_000));
        Memory memory = map.pool().memory();
        long node = map.linkedBlocks().getFirst();
        long[] words = IntStream.range(0, 5)
                .mapToLong(word -> memory.getLongPlain(node + 8L * (word + 1)))
                .toArray();

        map.compact();
        long moved = map.linkedBlocks().getFirst();
        assertNotEquals(node, moved);
        IntStream.range(0, words.length)
                .forEach(word -> assertEquals(words[word], memory.getLongPlain(moved + 8L * (word + 1))));
        assertEquals(55, map.get(5));
        assertEquals(Map.of(5L, 55L), map.contents());
        map.assertSound();
    }

    @Test
    void removalsAloneDropChunks() {
        SharedPartition map = SharedPartition.create(40);
        int tableBlocks = map.linkedBlocks().size() - 40;
        LongStream.range(2, 40).forEach(map::remove);
        assertTrue(map.linkedBlocks().size() - 2 < tableBlocks / 2, () -> tableBlocks + " " + map.linkedBlocks());
    }

    private static void assertCaught(Supplier<Scene> scenes) {
        AssertionError caught = assertThrows(AssertionError.class, () -> EveryStep.check(Fate.FROZEN, scenes));
        System.out.println("caught " + caught.getMessage());
    }

    private static Scene scene(SharedPartition others, Victim role, Rivals rivals, Fate fate) {
        SharedPartition victim = others.join();
        Map<Long, Long> model = new HashMap<>(Map.of(0L, 0L, 1L, 1L));
        return new Scene(victim.participant(), () -> role.work.accept(victim), () -> rivals.work(others, model), () -> {
            Map<Long, Long> contents = others.contents();
            contents.forEach((key, value) -> assertEquals(value, others.get(key)));
            assertTrue(contents.entrySet().containsAll(model.entrySet()), () -> contents + " lacks " + model);
            assertVictimsKeys(role, fate, contents);
            others.assertSound();
            assertShrinks(others, fate);
        });
    }

    /** They are there or not as its operations say. Only one that was killed may have stopped short. */
    private static void assertVictimsKeys(Victim role, Fate fate, Map<Long, Long> contents) {
        List<Long> found = contents.keySet().stream()
                .filter(key -> key >= LASTING && key < THEIRS)
                .sorted()
                .toList();
        found.forEach(key -> assertEquals(key, contents.get(key)));
        long first = role != Victim.SHRINKS ? LASTING : fate == Fate.KILLED ? KEYS - found.size() : KEYS;
        long end =
                role != Victim.GROWS ? KEYS : fate == Fate.KILLED ? Math.max(KEYS, LASTING + found.size()) : 2 * KEYS;
        assertEquals(LongStream.range(first, end).boxed().toList(), found);
    }

    private static void assertShrinks(SharedPartition map, Fate fate) {
        map.clear();
        map.partition().root.addToCount(-map.partition().count(), 0);
        map.compact();
        assertEquals(List.of(), map.linkedBlocks());
        long leaked = map.usedBlocks();
        assertTrue(leaked <= (fate == Fate.KILLED ? 3 : 0), leaked + " blocks leaked");
    }
}

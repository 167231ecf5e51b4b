package io.pgas.collections.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opening and destroying a name, with the caller frozen or killed at each access or message. */
class NameStepsTest {
    private static final int RANKS = 2;
    private static final int PAGES = 40;

    @ParameterizedTest
    @CsvSource({"FROZEN,true", "KILLED,true", "FROZEN,false", "KILLED,false"})
    void everybodyWhoOpensANameGetsTheSameMap(Fate fate, boolean mapped) {
        EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(RANKS, PAGES);
            Participant victim = world.join(-1, rank -> mapped);
            Participant other = world.join(0);
            List<ByteMap> handles = new ArrayList<>();
            return new Scene(victim, () -> handles.add(open(victim)), () -> handles.add(fill(open(other))), () -> {
                handles.add(open(world.join(1)));
                handles.forEach(NameStepsTest::assertFilled);
            });
        });
    }

    @ParameterizedTest
    @CsvSource({"FROZEN,true", "KILLED,true", "FROZEN,false", "KILLED,false"})
    void anInterruptedDestroyIsWholeOrAbsentToTheNextOpenAndSparesItsSuccessor(Fate fate, boolean mapped) {
        EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(RANKS, PAGES);
            Participant victim = world.join(-1, rank -> mapped);
            Participant other = world.join(0);
            ByteMap first = fill(open(other));
            ByteMap victims = open(victim);
            return new Scene(
                    victim,
                    victims::destroy,
                    () -> {
                        ByteMap reopened = open(other);
                        if (!reopened.everyRank().isEmpty()) {
                            assertFilled(reopened);
                            reopened.destroy();
                        }
                        fill(open(other));
                    },
                    () -> {
                        for (int rank = 0; rank < RANKS; rank++) {
                            byte[] key = keyOn(first, rank);
                            assertThrows(IllegalStateException.class, () -> first.get(key));
                        }
                        assertFilled(open(other));
                    });
        });
    }

    @ParameterizedTest
    @CsvSource({"FROZEN,true", "KILLED,true", "FROZEN,false", "KILLED,false"})
    void aStaleHandleNeitherRevivesItsMapNorReachesTheNext(Fate fate, boolean remadeFirst) {
        EveryStep.check(fate, () -> {
            ArrayWorld world = new ArrayWorld(RANKS, PAGES);
            Participant victim = world.join(-1);
            Participant other = world.join(0);
            ByteMap first = open(other);
            ByteMap stale = open(victim);
            first.destroy();
            if (remadeFirst) {
                open(other);
            }
            return new Scene(
                    victim,
                    () -> {
                        for (int rank = 0; rank < RANKS; rank++) {
                            try {
                                stale.add(keyOn(stale, rank), 1);
                                throw new AssertionError("a destroyed map took a write");
                            } catch (IllegalStateException expected) {
                                assertTrue(expected.getMessage().contains("destroyed"));
                            }
                        }
                    },
                    () -> fill(open(other)),
                    () -> {
                        ByteMap next = open(other);
                        assertFilled(next);
                        next.destroy();
                        for (int rank = 0; rank < RANKS; rank++) {
                            assertEquals(List.of(), new Catalog(other.pools(rank)).list());
                        }
                    });
        });
    }

    @Test
    void aLateConfirmationDoesNotReviveACopyMadeAfterTheDestroy() {
        EveryStep.check(Fate.FROZEN, () -> {
            ArrayWorld world = new ArrayWorld(RANKS, PAGES);
            int copyRank = (Placement.registrarOf("name", RANKS) + 1) % RANKS;
            Participant victim = world.join(-1, rank -> false);
            Participant dying = world.join(-1, rank -> false);
            ByteMap first = open(world.join(0));
            byte[] key = keyOn(first, copyRank);
            // As if its creator had not reached that rank, the map has no copy there yet.
            new Catalog(world.join(0).pools(copyRank))
                    .list()
                    .forEach(copy -> world.join(0)
                            .pools(copyRank)
                            .open(copy.token(), MapKind.INSTANCE.poolKind())
                            .destroy());
            ByteMap victims = open(victim);
            ByteMap dyings = open(dying);
            ByteMap unused = open(world.join(0));
            return new Scene(
                    victim,
                    () -> {
                        try {
                            victims.get(key);
                        } catch (IllegalStateException destroyed) {
                            assertTrue(destroyed.getMessage().contains("destroyed"));
                        }
                    },
                    () -> {
                        first.destroy();
                        // It dies with its tentative copy made, before the reply arrives.
                        dying.after(1, dying::kill);
                        assertThrows(Participant.Killed.class, () -> dyings.get(key));
                    },
                    () -> assertThrows(IllegalStateException.class, () -> unused.add(key, 1)));
        });
    }

    private static ByteMap open(Participant participant) {
        return new ByteMap(participant, "name", Codec.LONG, Codec.LONG);
    }

    private static byte[] keyOn(ByteMap map, int rank) {
        return LongStream.range(0, 1000)
                .mapToObj(Codec.LONG::encode)
                .filter(key -> map.rankOf(key) == rank)
                .findFirst()
                .orElseThrow();
    }

    private static ByteMap fill(ByteMap map) {
        for (int rank = 0; rank < RANKS; rank++) {
            assertNull(map.apply(KeyOp.PUT, keyOn(map, rank), Codec.LONG.encode(1L), NOTHING));
        }
        return map;
    }

    private static void assertFilled(ByteMap map) {
        for (int rank = 0; rank < RANKS; rank++) {
            assertNotNull(map.get(keyOn(map, rank)));
        }
        assertEquals(RANKS, map.everyRank().count());
    }
}

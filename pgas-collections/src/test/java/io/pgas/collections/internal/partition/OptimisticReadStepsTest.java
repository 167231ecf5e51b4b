package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.SharedPartition.bytes;
import static io.pgas.collections.internal.partition.SharedPartition.hash;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.testing.steps.ArrayHeap;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads without a guard, frozen at each access while their memory is reused, moved, released or destroyed. */
class OptimisticReadStepsTest {
    private static final int KEYS = 10;
    private static final long NEW_VALUE = 77;
    private static final Long DESTROYED = -1L;

    enum Read {
        GET {
            @Override
            Long on(SharedPartition map, long key) {
                return map.get(key);
            }
        },
        GET_INTO {
            @Override
            Long on(SharedPartition map, long key) {
                byte[] buffer = new byte[Long.BYTES];
                int length = map.partition().get(hash(key), bytes(key), buffer, 0);
                if (length == Partition.ABSENT) {
                    assertEquals(0, Codec.LONG.decode(buffer), "what a failed copy left");
                    return null;
                }
                return Codec.LONG.decode(buffer);
            }
        },
        PREFETCHED {
            @Override
            Long on(SharedPartition map, long key) {
                Prefetcher.fetch(map.partition(), new long[] {hash(key), hash(key + 1)}, 2);
                return map.get(key);
            }
        };

        abstract Long on(SharedPartition map, long key);
    }

    enum Upheaval {
        /** Each entry's block goes to another key. */
        REUSE(NEW_VALUE) {
            @Override
            void on(SharedPartition map) {
                LongStream.range(0, KEYS).forEach(key -> map.set(key, NEW_VALUE));
            }
        },
        /** The same links come back, to blocks that held other entries in between. */
        COME_BACK(null) {
            @Override
            void on(SharedPartition map) {
                for (long key = 0; key < KEYS; key++) {
                    map.remove(key);
                    map.set(key + 100, NEW_VALUE);
                    map.remove(key + 100);
                    map.set(key, key);
                }
            }
        },
        MOVE(Long.MIN_VALUE) {
            @Override
            void on(SharedPartition map) {
                map.compact();
            }
        },
        RELEASE(null) {
            @Override
            void on(SharedPartition map) {
                map.clear();
                map.compact();
                map.participant().pools(0).tidy();
            }
        },
        DESTROY(DESTROYED) {
            @Override
            void on(SharedPartition map) {
                map.pool().destroy();
            }
        },
        /** Another map takes the same pages, and has other values under the same keys. */
        DESTROY_AND_REUSE(DESTROYED) {
            @Override
            void on(SharedPartition map) {
                map.pool().destroy();
                SharedPartition next = SharedPartition.createIn(map.world(), map.participant());
                LongStream.range(0, KEYS).forEach(key -> next.set(key, NEW_VALUE));
            }
        };

        /** What a read may give beside the first value. */
        private final Long outcome;

        Upheaval(Long outcome) {
            this.outcome = outcome;
        }

        abstract void on(SharedPartition map);
    }

    static Stream<Arguments> cases() {
        return Stream.of(Read.values())
                .flatMap(read -> Stream.of(Upheaval.values()).map(upheaval -> Arguments.of(read, upheaval)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void itGivesAValueThatTheKeyHadAndLeavesNoPageBacked(Read read, Upheaval upheaval) {
        search(read, upheaval, (_, _) -> {});
    }

    @ParameterizedTest
    @EnumSource(names = {"MOVE", "RELEASE", "DESTROY"})
    void itSurvivesAPageThatCannotBeBacked(Upheaval upheaval) {
        for (Read read : Read.values()) {
            search(read, upheaval, (heap, _) -> heap.fillFileSystem());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REUSE", "MOVE", "RELEASE", "DESTROY_AND_REUSE"})
    void catchesAVersionThatNeverRises(Upheaval upheaval) {
        assertThrows(
                AssertionError.class,
                () -> search(
                        Read.GET,
                        upheaval,
                        (heap, map) -> heap.loseAdditionsTo(map.pool().versionAddress())));
    }

    @Test
    void itWritesNothingEvenPastWhatAKilledWriterLeft() {
        EveryStep.check(Fate.KILLED, () -> {
            SharedPartition reader = SharedPartition.create(4);
            SharedPartition writer = reader.join();
            ArrayHeap heap = reader.world().heap(0);
            Runnable readAll = () -> {
                heap.refuseWrites();
                for (Read read : Read.values()) {
                    assertTrue(List.of(1L, NEW_VALUE).contains(read.on(reader, 1)));
                    assertEquals(2, read.on(reader, 2));
                    assertEquals(3, read.on(reader, 3));
                    assertNull(read.on(reader, 50));
                }
            };
            Runnable write = () -> {
                writer.set(1, NEW_VALUE);
                writer.remove(0);
            };
            return new Scene(writer.participant(), write, readAll, () -> {});
        });
    }

    private static void search(Read read, Upheaval upheaval, BiConsumer<ArrayHeap, SharedPartition> setUp) {
        for (long key : new long[] {1, 4, 8}) {
            EveryStep.check(Fate.FROZEN, () -> {
                SharedPartition others = SharedPartition.create(KEYS);
                SharedPartition victim = others.join();
                ArrayHeap heap = others.world().heap(0);
                setUp.accept(heap, others);
                List<Long> result = new ArrayList<>();
                return new Scene(
                        victim.participant(),
                        () -> result.add(readOrRefusal(read, victim, key)),
                        () -> upheaval.on(others),
                        () -> {
                            assertTrue(
                                    Arrays.asList(key, upheaval.outcome).contains(result.getFirst()), "read " + result);
                            assertEquals(0, heap.strayPages(), "stray pages");
                        });
            });
        }
    }

    private static Long readOrRefusal(Read read, SharedPartition map, long key) {
        try {
            return read.on(map, key);
        } catch (IllegalStateException refused) {
            assertTrue(refused.getMessage().contains("destroyed"), refused::toString);
            return DESTROYED;
        }
    }
}

package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A destroy stays done when the name's registrar loses its heap: no part of a map comes back without the others. */
class DestroyAfterLossTest {
    private static final int RANKS = 3;
    private static final int KEYS = 100;
    private static final int NOBODY = -1;
    private static final int STRIDE = 13;
    private static final String NAME = InProcessService.nameRegisteredOn(0, RANKS);

    /** A process's view of the cluster, in which rank 0 has the heap after the last one once it has lost its own. */
    private record View(Participant process, int losses, int absent) implements Cluster {
        @Override
        public int rank() {
            return -1;
        }

        @Override
        public int size() {
            return RANKS;
        }

        @Override
        public Route route(int rank) {
            if (rank == absent) {
                throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, "is down");
            }
            return process.route(rank == 0 && losses > 0 ? RANKS : rank);
        }

        @Override
        public int epoch(int rank) {
            return rank == 0 ? losses : 0;
        }

        @Override
        public Executor callbacks() {
            return Runnable::run;
        }
    }

    @ParameterizedTest(name = "losses before the destroy: {0}")
    @ValueSource(ints = {0, 1})
    void aDestroyerKilledAtAnyStepLeavesAllOtherPartsOrNone(int losses) {
        boolean[] outcomes = new boolean[2];
        EveryStep.check(Fate.KILLED, STRIDE, () -> {
            ArrayWorld world = new ArrayWorld(RANKS + 1, 48);
            List<Long> elsewhere = fill(world);
            Participant victim = world.join(-1);
            ByteMap map = open(victim, losses, NOBODY);
            return new Scene(victim, map::destroy, () -> {}, () -> {
                List<Long> found = keysAfterLoss(world);
                assertTrue(found.isEmpty() || found.equals(elsewhere), () -> found + " of " + elsewhere);
                outcomes[found.isEmpty() ? 0 : 1] = true;
            });
        });
        assertTrue(outcomes[0] && outcomes[1]);
    }

    @Test
    void aRankThatMissedTheDestroyDoesNotBringTheMapBack() {
        ArrayWorld world = new ArrayWorld(RANKS + 1, 48);
        fill(world);
        assertThrows(RankUnavailableException.class, open(world.join(-1), 0, 2)::destroy);
        assertEquals(List.of(), keysAfterLoss(world));
    }

    @Test
    void aSlowOpenerDoesNotGiveTheNameBackToWhatWasDestroyedMeanwhile() {
        EveryStep.check(Fate.FROZEN, STRIDE, () -> {
            ArrayWorld world = new ArrayWorld(RANKS + 1, 48);
            fill(world);
            long ended = placesOf(open(world.join(-1), 0, NOBODY));
            Participant opener = world.join(-1);
            return new Scene(
                    opener,
                    () -> open(opener, 1, NOBODY),
                    () -> open(world.join(-1), 1, NOBODY).destroy(),
                    () -> assertFalse(ended == placesOf(open(world.join(-1), 1, NOBODY)), "it has the old map's id"));
        });
    }

    /** Stands for the map's id, which seeds the hash that places its keys. */
    private static long placesOf(ByteMap map) {
        return LongStream.range(0, 39).reduce(0, (places, key) -> places * RANKS + map.rankOf(Codec.LONG.encode(key)));
    }

    /** Gives each rank a few keys, and returns those that are not on the registrar. */
    private static List<Long> fill(ArrayWorld world) {
        ByteMap map = open(world.join(-1), 0, NOBODY);
        List<Long> keys = LongStream.range(0, RANKS)
                .flatMap(rank -> LongStream.range(0, KEYS)
                        .filter(key -> map.rankOf(Codec.LONG.encode(key)) == rank)
                        .limit(2))
                .sorted()
                .boxed()
                .toList();
        keys.forEach(key -> map.apply(KeyOp.PUT, Codec.LONG.encode(key), Codec.LONG.encode(key), Partition.NOTHING));
        return keys.stream()
                .filter(key -> map.rankOf(Codec.LONG.encode(key)) != 0)
                .toList();
    }

    private static List<Long> keysAfterLoss(ArrayWorld world) {
        ByteMap map = open(world.join(-1), 1, NOBODY);
        return LongStream.range(0, KEYS)
                .filter(key -> map.get(Codec.LONG.encode(key)) != null)
                .boxed()
                .toList();
    }

    private static ByteMap open(Participant process, int losses, int absent) {
        return new ByteMap(new View(process, losses, absent), NAME, Codec.LONG, Codec.LONG);
    }
}

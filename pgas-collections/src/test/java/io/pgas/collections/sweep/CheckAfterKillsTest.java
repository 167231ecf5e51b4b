package io.pgas.collections.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.collections.internal.sweep.CollectionsCheck;
import io.pgas.collections.sweep.Subject.Bag;
import io.pgas.internal.pool.PoolCheck;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The check of a stored heap finds no damage in what kills leave, wherever they come and however they pile up. */
class CheckAfterKillsTest {
    private static final int PAGES = 160;

    private long millis;

    @ParameterizedTest
    @EnumSource
    void afterAKillAtEveryStepOfAStructuresLife(Subject subject) {
        EveryStep.check(Fate.KILLED, () -> {
            ArrayWorld world = new ArrayWorld(subject.ranks, 48);
            Participant victim = world.join(-1);
            return new Scene(
                    victim,
                    () -> {
                        Bag bag = bag(subject, victim);
                        for (long item = 0; item < 3; item++) {
                            bag.add().accept(item);
                        }
                        var _ = bag.take().get();
                        var _ = bag.take().get();
                        if (subject == Subject.MAP) {
                            map(victim).destroy();
                        } else {
                            subject.open(victim).destroy();
                        }
                    },
                    () -> {},
                    () -> assertSound(world, subject.ranks, "one kill"));
        });
    }

    @ParameterizedTest
    @EnumSource
    void afterManyKillsOfWritersAndSweepers(Subject subject) {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            ArrayWorld world = new ArrayWorld(subject.ranks, PAGES);
            for (int kills = 1 + random.nextInt(12); kills > 0; kills--) {
                Participant victim = world.join(-1);
                Bag bag = bag(subject, victim);
                boolean sweeps = random.nextInt(6) == 0;
                victim.after(random.nextInt(sweeps ? 3000 : 400), victim::kill);
                try {
                    work(victim, bag, sweeps, random);
                } catch (Participant.Killed expected) {
                    assertFalse(victim.isAlive());
                }
            }
            assertSound(world, subject.ranks, "seed " + seed);
        }
    }

    private void work(Participant victim, Bag bag, boolean sweeps, Random random) {
        while (true) {
            millis += random.nextInt(2);
            if (sweeps) {
                ClusterSweep.run(victim, Duration.ZERO);
            } else if (random.nextInt(5) < 3) {
                bag.add().accept(random.nextInt(20));
            } else {
                var _ = bag.take().get();
            }
        }
    }

    private static void assertSound(ArrayWorld world, int ranks, String history) {
        Participant checker = world.join(-1);
        for (int rank = 0; rank < ranks; rank++) {
            PoolCheck.run(checker.pools(rank));
            assertEquals(List.of(), new CollectionsCheck().problems(checker.heap(rank)), history);
        }
    }

    /** The subject's own map has made-up hashes, which are damage. */
    private Bag bag(Subject subject, Participant participant) {
        if (subject != Subject.MAP) {
            return subject.bag(participant, subject.open(participant), () -> millis);
        }
        ByteMap map = map(participant);
        long[] next = {millis};
        return new Bag(
                item -> map.apply(KeyOp.PUT, Codec.LONG.encode(item), new byte[(int) item], Partition.NOTHING),
                () -> {
                    map.apply(KeyOp.DELETE, Codec.LONG.encode(next[0]++ % 20), Partition.NOTHING, Partition.NOTHING);
                    return null;
                },
                () -> 0);
    }

    private static ByteMap map(Participant participant) {
        return new ByteMap(participant, "it", Codec.LONG, Codec.BYTES);
    }
}

package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.FIRST_RANK;
import static io.pgas.stress.jcstress.Stage.SECOND_RANK;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * Pairs of operations on one map. Each state has a key of its own, which may belong to any rank. The last part of each outcome is
 * the key's value afterwards.
 */
public final class MapRaces {
    private static final ConcurrentMap<Long, Long> AT_FIRST =
            GlobalMap.open(FIRST_RANK, "races", Codec.LONG, Codec.LONG);
    private static final ConcurrentMap<Long, Long> AT_SECOND =
            GlobalMap.open(SECOND_RANK, "races", Codec.LONG, Codec.LONG);

    private static final AtomicLong KEYS = new AtomicLong();

    private MapRaces() {}

    private static Long absentKey() {
        return KEYS.incrementAndGet();
    }

    private static Long keyOfZero() {
        Long key = absentKey();
        AT_FIRST.put(key, 0L);
        return key;
    }

    /** Both claim a key. The keys stay, so the map grows meanwhile. */
    @AcrossRoutes
    @Outcome(
            id = {"null, 1, 1", "2, null, 2"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Both won, or the winner's value was lost")
    @Slow
    @JCStressTest
    @State
    public static class PutIfAbsent {
        private final Long key = absentKey();

        @Actor
        public void first(LLL_Result result) {
            result.r1 = AT_FIRST.putIfAbsent(key, 1L);
        }

        @Actor
        public void second(LLL_Result result) {
            result.r2 = AT_SECOND.putIfAbsent(key, 2L);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = AT_FIRST.get(key);
        }
    }

    /** One replaces a key's value while the other removes the key. */
    @Outcome(
            id = {"0, 1, null", "null, 0, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @Slow
    @JCStressTest
    @State
    public static class PutAgainstRemove {
        private final Long key = keyOfZero();

        @Actor
        public void putter(LLL_Result result) {
            result.r1 = AT_FIRST.put(key, 1L);
        }

        @Actor
        public void remover(LLL_Result result) {
            result.r2 = AT_SECOND.remove(key);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = AT_FIRST.remove(key);
        }
    }

    /** One replaces a key's value while the other reads it twice. */
    @Outcome(
            id = {"0, 0, 1", "0, 1, 1", "1, 1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The key vanished for a moment, or its value went back")
    @Slow
    @JCStressTest
    @State
    public static class PutAgainstGet {
        private final Long key = keyOfZero();

        @Actor
        public void putter() {
            AT_FIRST.put(key, 1L);
        }

        @Actor
        public void getter(LLL_Result result) {
            result.r1 = AT_SECOND.get(key);
            result.r2 = AT_SECOND.get(key);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = AT_FIRST.remove(key);
        }
    }

    /** They merge 1 and 2 into a key's sum, which takes conditional replacing. */
    @AcrossRoutes
    @Outcome(
            id = {"1, 3, 3", "3, 2, 3"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An update was lost")
    @Slow
    @JCStressTest
    @State
    public static class Merge {
        private final Long key = keyOfZero();

        @Actor
        public void first(LLL_Result result) {
            result.r1 = AT_FIRST.merge(key, 1L, Long::sum);
        }

        @Actor
        public void second(LLL_Result result) {
            result.r2 = AT_SECOND.merge(key, 2L, Long::sum);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = AT_FIRST.remove(key);
        }
    }

    /** One moves every block, while the other makes the table grow and shrink, and checks each result. */
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "An update was lost, or a key was missed")
    @Slow
    @JCStressTest
    @State
    public static class CompactionAgainstUpdates {
        private static final OnePartition MAP = new OnePartition(false);

        @Actor
        public void mover() {
            MAP.compact();
        }

        @Actor
        public void writer(Z_Result result) {
            result.r1 = MAP.growAndShrink();
        }
    }

    /** One reuses the blocks that the other is reading without a guard. */
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "A reused block was taken for the entry")
    @Slow
    @JCStressTest
    @State
    public static class ReuseAgainstGet {
        private static final OnePartition MAP = new OnePartition(false).filled();

        @Actor
        public void writer() {
            MAP.replace();
        }

        @Actor
        public void reader(Z_Result result) {
            result.r1 = MAP.readSlowly();
        }
    }
}

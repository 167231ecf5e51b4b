package io.pgas.stress.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import java.util.List;
import java.util.stream.LongStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;
import org.openjdk.jcstress.infra.results.LL_Result;

/** Pairs of operations on a list, whose nodes live on both acting ranks. The last part of each outcome is what it then holds. */
public final class ListRaces {
    private static final Shelf<GlobalList<Long>> LISTS =
            new Shelf<>((pgas, name) -> GlobalList.open(pgas, name, Codec.LONG));

    private ListRaces() {}

    /** Each appends, and then looks for the other's element. */
    @AcrossRoutes
    @Slow
    @Outcome(
            id = {"(true|false), true, \\[1, 2]", "true, (true|false), \\[2, 1]"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An element was lost, or the later appender missed the earlier's")
    @JCStressTest
    @State
    public static class AppendAgainstAppend {
        private final Shelf.Views<GlobalList<Long>> list = LISTS.take();

        @Actor
        public void first(LLL_Result result) {
            list.first().add(1L);
            result.r1 = list.first().contains(2L);
        }

        @Actor
        public void second(LLL_Result result) {
            list.second().add(2L);
            result.r2 = list.second().contains(1L);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = List.copyOf(list.first());
        }
    }

    /** Each appends a run. Single appends overlap so seldom that a link written without a CAS gets past them. */
    @Slow
    @Outcome(id = "true, true", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An element was lost, repeated or out of order")
    @JCStressTest
    @State
    public static class RunAgainstRun {
        private static final List<Long> UP =
                LongStream.rangeClosed(1, 16).boxed().toList();
        private static final List<Long> DOWN = UP.stream().map(value -> -value).toList();

        private final Shelf.Views<GlobalList<Long>> list = LISTS.take();

        @Actor
        public void first() {
            UP.forEach(list.first()::add);
        }

        @Actor
        public void second() {
            DOWN.forEach(list.second()::add);
        }

        @Arbiter
        public void after(LL_Result result) {
            List<Long> all = List.copyOf(list.first());
            result.r1 = all.stream().filter(value -> value > 0).toList().equals(UP);
            result.r2 = all.stream().filter(value -> value < 0).toList().equals(DOWN);
        }
    }

    /** One removes the last element while the other appends behind it. */
    @Slow
    @Outcome(id = "true, \\[1, 3]", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The new element went with the removed one")
    @JCStressTest
    @State
    public static class AppendAgainstRemove {
        private final Shelf.Views<GlobalList<Long>> list = LISTS.take(1, 2);

        @Actor
        public void remover(LL_Result result) {
            result.r1 = list.first().remove(2L);
        }

        @Actor
        public void appender() {
            list.second().add(3L);
        }

        @Arbiter
        public void after(LL_Result result) {
            result.r2 = List.copyOf(list.first());
        }
    }

    /** They remove neighbours, and then both remove the next element. */
    @Slow
    @Outcome(
            id = {"true, false, \\[4]", "false, true, \\[4]"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A removal was undone, or succeeded twice")
    @JCStressTest
    @State
    public static class RemoveAgainstRemove {
        private final Shelf.Views<GlobalList<Long>> list = LISTS.take(1, 2, 3, 4);

        @Actor
        public void first(LLL_Result result) {
            list.first().remove(1L);
            result.r1 = list.first().remove(3L);
        }

        @Actor
        public void second(LLL_Result result) {
            list.second().remove(2L);
            result.r2 = list.second().remove(3L);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = List.copyOf(list.first());
        }
    }
}

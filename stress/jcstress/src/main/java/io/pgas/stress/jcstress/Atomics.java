package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IIIIII_Result;

/**
 * Each atomic operation against itself, on a long and then on an int. An outcome is, for the long and then for the int, what the
 * two actors got and what is left; it must be what one of the two orders gives.
 */
public final class Atomics {
    private Atomics() {}

    /** A long and an int at the first home. */
    private record Words(GlobalPtr wide, GlobalPtr narrow) {
        static Words holding(long value) {
            GlobalPtr cell = AT_FIRST_HOME.take(value);
            return new Words(cell, cell.plus(8));
        }

        void report(IIIIII_Result result) {
            result.r3 = Math.toIntExact(FIRST_HOME.memory().getLong(wide));
            result.r6 = FIRST_HOME.memory().getInt(narrow);
        }
    }

    /** Both swap in a value of their own. */
    @AcrossRoutes
    @Outcome(id = "((0, 1, 2|2, 0, 1)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class Swap {
        private final Words words = Words.holding(0);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.getAndSetLong(words.wide, 1);
            result.r4 = FIRST.getAndSetInt(words.narrow, 1);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.getAndSetLong(words.wide, 2);
            result.r5 = SECOND.getAndSetInt(words.narrow, 2);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }

    /** They add 1 and 2. */
    @AcrossRoutes
    @Outcome(id = "((0, 1, 3|2, 0, 3)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class Add {
        private final Words words = Words.holding(0);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.getAndAddLong(words.wide, 1);
            result.r4 = FIRST.getAndAddInt(words.narrow, 1);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.getAndAddLong(words.wide, 2);
            result.r5 = SECOND.getAndAddInt(words.narrow, 2);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }

    /** Of two bits, each clears one. */
    @AcrossRoutes
    @Outcome(id = "((3, 2, 0|1, 3, 0)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class And {
        private final Words words = Words.holding(3);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.getAndBitwiseAndLong(words.wide, 2);
            result.r4 = FIRST.getAndBitwiseAndInt(words.narrow, 2);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.getAndBitwiseAndLong(words.wide, 1);
            result.r5 = SECOND.getAndBitwiseAndInt(words.narrow, 1);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }

    /** Each sets a bit. */
    @AcrossRoutes
    @Outcome(id = "((0, 1, 3|2, 0, 3)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class Or {
        private final Words words = Words.holding(0);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.getAndBitwiseOrLong(words.wide, 1);
            result.r4 = FIRST.getAndBitwiseOrInt(words.narrow, 1);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.getAndBitwiseOrLong(words.wide, 2);
            result.r5 = SECOND.getAndBitwiseOrInt(words.narrow, 2);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }

    /** Each flips a bit of its own and one that they share. */
    @AcrossRoutes
    @Outcome(id = "((0, 5, 3|6, 0, 3)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class Xor {
        private final Words words = Words.holding(0);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.getAndBitwiseXorLong(words.wide, 5);
            result.r4 = FIRST.getAndBitwiseXorInt(words.narrow, 5);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.getAndBitwiseXorLong(words.wide, 6);
            result.r5 = SECOND.getAndBitwiseXorInt(words.narrow, 6);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }

    /** Both expect zero. */
    @AcrossRoutes
    @Outcome(id = "((0, 1, 1|2, 0, 2)(, |$)){2}", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "No order of the two gives this")
    @JCStressTest
    @State
    public static class CompareAndExchange {
        private final Words words = Words.holding(0);

        @Actor
        public void first(IIIIII_Result result) {
            result.r1 = (int) FIRST.compareAndExchangeLong(words.wide, 0, 1);
            result.r4 = FIRST.compareAndExchangeInt(words.narrow, 0, 1);
        }

        @Actor
        public void second(IIIIII_Result result) {
            result.r2 = (int) SECOND.compareAndExchangeLong(words.wide, 0, 2);
            result.r5 = SECOND.compareAndExchangeInt(words.narrow, 0, 2);
        }

        @Arbiter
        public void after(IIIIII_Result result) {
            words.report(result);
        }
    }
}

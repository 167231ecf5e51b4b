package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.AT_SECOND_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.Span;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJJ_Result;
import org.openjdk.jcstress.infra.results.JJJ_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** Signals, accumulates and operations that do not block. */
public final class TransferRaces {
    private TransferRaces() {}

    /** One puts two longs with a signal, without waiting; the other reads the signal and then the longs. */
    @AcrossRoutes
    @Outcome(
            id = {"0, [01], [01]", "1, 1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The signal overtook its data")
    @JCStressTest
    @State
    public static class PutWithSignal {
        private static final Span ONES = Span.of(new long[] {1, 1});

        private final GlobalPtr data = AT_FIRST_HOME.take();
        private final GlobalPtr signal = AT_FIRST_HOME.take();

        @Actor
        public void writer() {
            FIRST.nonBlocking().putSignal(data, ONES, signal, Reduction.SUM, 1);
            FIRST.flush();
        }

        @Actor
        public void reader(JJJ_Result result) {
            result.r1 = SECOND.getLong(signal);
            result.r3 = SECOND.getLong(data.plus(8));
            result.r2 = SECOND.getLong(data);
        }
    }

    /** One starts a write to one rank, flushes, and raises a flag on another; the other reads the flag and then the word. */
    @AcrossRoutes
    @Outcome(
            id = {"0, [01]", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "The flush returned before the write was complete")
    @JCStressTest
    @State
    public static class FlushThenFlag {
        private final GlobalPtr flag = AT_FIRST_HOME.take();
        private final GlobalPtr data = AT_SECOND_HOME.take();

        @Actor
        public void writer() {
            FIRST.nonBlocking().putLong(data, 1);
            FIRST.flush();
            FIRST.putLong(flag, 1);
        }

        @Actor
        public void reader(JJ_Result result) {
            result.r1 = SECOND.getLong(flag);
            result.r2 = SECOND.getLong(data);
        }
    }

    /** One accumulates into two longs while the other adds to each. */
    @AcrossRoutes
    @Outcome(id = "[01], [01], 3, 3", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An update was lost")
    @JCStressTest
    @State
    public static class AccumulateAgainstAdd {
        private static final long[] ONES = {1, 1};

        private final GlobalPtr words = AT_FIRST_HOME.take();

        @Actor
        public void accumulator() {
            FIRST.accumulate(words, Reduction.SUM, ONES);
        }

        @Actor
        public void adder(JJJJ_Result result) {
            result.r1 = SECOND.getAndAddLong(words, 2);
            result.r2 = SECOND.getAndAddLong(words.plus(8), 2);
        }

        @Arbiter
        public void after(JJJJ_Result result) {
            result.r3 = FIRST_HOME.memory().getLong(words);
            result.r4 = FIRST_HOME.memory().getLong(words.plus(8));
        }
    }
}

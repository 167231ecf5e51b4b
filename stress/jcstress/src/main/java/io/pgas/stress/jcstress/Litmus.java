package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.AT_SECOND_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJJ_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The classic tests of sequential consistency. Where there are two words, they live on different ranks. */
public final class Litmus {
    private Litmus() {}

    /** Each writes one word and reads the other. */
    @AcrossRoutes
    @Outcome(
            id = {"0, 1", "1, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "A read overtook its own thread's write")
    @JCStressTest
    @State
    public static class StoreBuffering {
        private final GlobalPtr left = AT_FIRST_HOME.take();
        private final GlobalPtr right = AT_SECOND_HOME.take();

        @Actor
        public void first(JJ_Result result) {
            FIRST.putLong(right, 1);
            result.r1 = FIRST.getLong(left);
        }

        @Actor
        public void second(JJ_Result result) {
            SECOND.putLong(left, 1);
            result.r2 = SECOND.getLong(right);
        }
    }

    /** Store buffering between a word that is only copied and a volatile field. */
    @Outcome(
            id = {"0, 1", "1, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "A read overtook its own thread's copy")
    @JCStressTest
    @State
    public static class CopyBuffering {
        private static final MemorySegment ONE = MemorySegment.ofArray(new long[] {1});

        private final GlobalPtr word = AT_FIRST_HOME.take();
        private volatile long field;

        @Actor
        public void first(JJ_Result result) {
            FIRST.put(word, ONE);
            result.r1 = field;
        }

        @Actor
        public void second(JJ_Result result) {
            long[] copy = new long[1];
            field = 1;
            SECOND.get(word, MemorySegment.ofArray(copy));
            result.r2 = copy[0];
        }
    }

    /** One writes a word, a copy and a plain field, then a flag; the other reads the flag, then the rest. */
    @AcrossRoutes
    @Outcome(
            id = {"0, .*", "1, 1, 1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The flag overtook the data")
    @JCStressTest
    @State
    public static class MessagePassing {
        private static final MemorySegment ONE = MemorySegment.ofArray(new long[] {1});

        private final GlobalPtr flag = AT_FIRST_HOME.take();
        private final GlobalPtr data = AT_SECOND_HOME.take();
        private long field;

        @Actor
        public void writer() {
            FIRST.putLong(data, 1);
            FIRST.put(data.plus(8), ONE);
            field = 1;
            FIRST.putLong(flag, 1);
        }

        @Actor
        public void reader(JJJJ_Result result) {
            long[] copy = new long[1];
            result.r1 = SECOND.getLong(flag);
            result.r4 = field;
            SECOND.get(data.plus(8), MemorySegment.ofArray(copy));
            result.r3 = copy[0];
            result.r2 = SECOND.getLong(data);
        }
    }

    /** Each reads one word and writes the other. */
    @Outcome(
            id = {"0, 0", "0, 1", "1, 0"},
            expect = ACCEPTABLE)
    @Outcome(id = "1, 1", expect = FORBIDDEN, desc = "A write overtook its own thread's read")
    @JCStressTest
    @State
    public static class LoadBuffering {
        private final GlobalPtr left = AT_FIRST_HOME.take();
        private final GlobalPtr right = AT_SECOND_HOME.take();

        @Actor
        public void first(JJ_Result result) {
            result.r1 = FIRST.getLong(right);
            FIRST.putLong(left, 1);
        }

        @Actor
        public void second(JJ_Result result) {
            result.r2 = SECOND.getLong(left);
            SECOND.putLong(right, 1);
        }
    }

    /** One writes 1 and then 2 to a word that the other reads twice. */
    @Outcome(
            id = {"0, [012]", "1, [12]", "2, 2"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The word went back in time")
    @JCStressTest
    @State
    public static class Coherence {
        private final GlobalPtr word = AT_FIRST_HOME.take();

        @Actor
        public void writer() {
            FIRST.putLong(word, 1);
            FIRST.putLong(word, 2);
        }

        @Actor
        public void reader(JJ_Result result) {
            result.r1 = SECOND.getLong(word);
            result.r2 = SECOND.getLong(word);
        }
    }

    /** One sets every bit of a long that the other reads, and each sets every bit of its own half of another. */
    @Outcome(id = "(0|-1), -1", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Half a long was seen, or writing an int disturbed its neighbour")
    @JCStressTest
    @State
    public static class WordTearing {
        private final GlobalPtr whole = AT_FIRST_HOME.take();
        private final GlobalPtr halves = whole.plus(8);

        @Actor
        public void first() {
            FIRST.putLong(whole, -1);
            FIRST.putInt(halves, -1);
        }

        @Actor
        public void second(JJ_Result result) {
            result.r1 = SECOND.getLong(whole);
            SECOND.putInt(halves.plus(4), -1);
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = FIRST_HOME.memory().getLong(halves);
        }
    }

    /** One writes a word; a second passes on what it read there; a third reads the two in the opposite order. */
    @AcrossRoutes
    @Outcome(
            id = {"0, [01]", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "An effect was seen before its cause")
    @JCStressTest
    @State
    public static class Causality {
        private final GlobalPtr cause = AT_FIRST_HOME.take();
        private final GlobalPtr effect = AT_SECOND_HOME.take();

        @Actor
        public void writer() {
            FIRST.putLong(cause, 1);
        }

        @Actor
        public void relay() {
            SECOND.putLong(effect, SECOND.getLong(cause));
        }

        @Actor
        public void reader(JJ_Result result) {
            result.r1 = FIRST.getLong(effect);
            result.r2 = FIRST.getLong(cause);
        }
    }

    /** IRIW: two write a word each, and two read both in opposite orders. */
    @AcrossRoutes
    @Outcome(id = "1, 0, 1, 0", expect = FORBIDDEN, desc = "The readers disagree on which write came first")
    @Outcome(id = "[01], [01], [01], [01]", expect = ACCEPTABLE)
    @JCStressTest
    @State
    public static class IndependentReads {
        private final GlobalPtr left = AT_FIRST_HOME.take();
        private final GlobalPtr right = AT_SECOND_HOME.take();

        @Actor
        public void leftWriter() {
            FIRST.putLong(left, 1);
        }

        @Actor
        public void rightWriter() {
            SECOND.putLong(right, 1);
        }

        @Actor
        public void leftReader(JJJJ_Result result) {
            result.r1 = FIRST.getLong(left);
            result.r2 = FIRST.getLong(right);
        }

        @Actor
        public void rightReader(JJJJ_Result result) {
            result.r3 = SECOND.getLong(right);
            result.r4 = SECOND.getLong(left);
        }
    }
}

package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.SegmentRaces.ONES;
import static io.pgas.stress.jcstress.SegmentRaces.RACED_BYTES;
import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.MemoryView;
import io.pgas.Segment;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJ_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** Accesses through a view against detaching, closing, and another rank's word operations. */
public final class ViewRaces {
    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long REFUSED = -1;

    private ViewRaces() {}

    /** One view of all the first home's cells, since opening one for each state is slow. */
    private static final class Cells {
        private static final GlobalPtr START = AT_FIRST_HOME.start();
        private static final MemorySegment ALL = FIRST.view(START).segment();

        static MemorySegment at(GlobalPtr cell) {
            return ALL.asSlice(cell.bits() - START.bits(), 2L * Long.BYTES);
        }
    }

    /** A fetch-add through a view against one by a word operation. */
    @AcrossRoutes
    @Outcome(
            id = {"0, 1, 3", "2, 0, 3"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An add was lost")
    @JCStressTest
    @State
    public static class AddAgainstAdd {
        private final GlobalPtr word = AT_FIRST_HOME.take();
        private final MemorySegment viewed = Cells.at(word);

        @Actor
        public void viewer(JJJ_Result result) {
            result.r1 = (long) WORD.getAndAdd(viewed, 0L, 1L);
        }

        @Actor
        public void other(JJJ_Result result) {
            result.r2 = SECOND.getAndAddLong(word, 2);
        }

        @Arbiter
        public void after(JJJ_Result result) {
            result.r3 = FIRST_HOME.memory().getLong(word);
        }
    }

    /** Each writes one word and reads the other, the first with volatile accesses to a view. */
    @AcrossRoutes
    @Outcome(
            id = {"0, 1", "1, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A read overtook its own thread's write")
    @JCStressTest
    @State
    public static class StoreBuffering {
        private final GlobalPtr left = AT_FIRST_HOME.take();
        private final GlobalPtr right = AT_FIRST_HOME.take();
        private final MemorySegment viewedLeft = Cells.at(left);
        private final MemorySegment viewedRight = Cells.at(right);

        @Actor
        public void viewer(JJ_Result result) {
            WORD.setVolatile(viewedLeft, 0L, 1L);
            result.r1 = (long) WORD.getVolatile(viewedRight, 0L);
        }

        @Actor
        public void other(JJ_Result result) {
            SECOND.putLong(right, 1);
            result.r2 = SECOND.getLong(left);
        }
    }

    /** A plain store to a view is published by a word operation. */
    @AcrossRoutes
    @Outcome(
            id = {"0, 0", "0, 1", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The flag was seen without the data")
    @JCStressTest
    @State
    public static class MessagePassing {
        private final GlobalPtr data = AT_FIRST_HOME.take();
        private final GlobalPtr flag = AT_FIRST_HOME.take();
        private final MemorySegment viewed = Cells.at(data);

        @Actor
        public void viewer() {
            viewed.set(JAVA_LONG, 0, 1);
            FIRST.putLong(flag, 1);
        }

        @Actor
        public void other(JJ_Result result) {
            result.r1 = SECOND.getLong(flag);
            result.r2 = SECOND.getLong(data);
        }
    }

    /** The owner detaches a segment and attaches a successor, while another opens a view of the first and fills it. */
    @Outcome(id = "(0|-1), 0", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The view lost its memory, or reached memory that had been reused")
    @Slow
    @JCStressTest
    @State
    public static class DetachUnderView {
        private final Segment segment = FIRST_HOME.attach(RACED_BYTES);
        private @Nullable Segment successor;

        @Actor
        public void owner() {
            segment.close();
            successor = FIRST_HOME.attach(RACED_BYTES);
        }

        @Actor
        public void viewer(JJ_Result result) {
            try (MemoryView view = FIRST.view(segment.pointer())) {
                result.r1 = view.segment().copyFrom(ONES).mismatch(ONES) < 0 ? 0 : 1;
            } catch (InvalidPointerException refused) {
                result.r1 = REFUSED;
            }
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = SegmentRaces.detachAndTellIfWritten(Objects.requireNonNull(successor));
        }
    }

    /** One thread closes a view and has its memory reused, while another stores to each of its words. */
    @Outcome(id = "(0|-1), 0", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A store reached memory that had been reused")
    @Slow
    @JCStressTest
    @State
    public static class CloseDuringAccess {
        private final Segment segment = FIRST_HOME.attach(RACED_BYTES);
        private final MemoryView view = FIRST.view(segment.pointer());
        private @Nullable Segment successor;

        @Actor
        public void closer() {
            view.close();
            segment.close();
            successor = FIRST_HOME.attach(RACED_BYTES);
        }

        @Actor
        public void viewer(JJ_Result result) {
            try {
                for (long offset = 0; offset < RACED_BYTES; offset += Long.BYTES) {
                    WORD.setVolatile(view.segment(), offset, -1L);
                }
            } catch (IllegalStateException closed) {
                result.r1 = REFUSED;
            }
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = SegmentRaces.detachAndTellIfWritten(Objects.requireNonNull(successor));
        }
    }
}

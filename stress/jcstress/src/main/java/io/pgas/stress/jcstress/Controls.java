package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST_RANK;
import static io.pgas.stress.jcstress.Stage.SECOND;
import static io.pgas.stress.jcstress.Stage.SECOND_RANK;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.MemoryView;
import io.pgas.Pgas;
import io.pgas.Segment;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.Cluster;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Tests that are broken on purpose. A run passes only if each shows a forbidden outcome, which proves that the actors race. */
public final class Controls {
    private Controls() {}

    /** Returns the first home's heap as a rank has mapped it. */
    private static FormattedHeap heapMappedBy(Pgas rank) {
        return (FormattedHeap)
                Objects.requireNonNull(((Cluster) rank).route(FIRST_HOME.rank()).heap());
    }

    /** Checks a pointer and gives up its guard at once, as no real access may. */
    private static long unguardedAddress(FormattedHeap heap, GlobalPtr pointer) {
        try (SegmentAccess.Pin pin = heap.access().pin(pointer.bits(), 0, 1)) {
            return pin.address();
        }
    }

    /** {@link Litmus.StoreBuffering} with stores that lack their fence. */
    @Outcome(
            id = {"0, 1", "1, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "A read overtook its own thread's write")
    @JCStressTest
    @State
    public static class DroppedFence {
        private static final FormattedHeap HEAP = heapMappedBy(FIRST_RANK);
        private static final Memory FIRST_MAPPING = HEAP.memory();
        private static final Memory SECOND_MAPPING = heapMappedBy(SECOND_RANK).memory();

        private final long left = unguardedAddress(HEAP, AT_FIRST_HOME.take());
        private final long right = unguardedAddress(HEAP, AT_FIRST_HOME.take());

        @Actor
        public void first(JJ_Result result) {
            FIRST_MAPPING.putLongPlain(right, 1);
            result.r1 = FIRST_MAPPING.getLongPlain(left);
        }

        @Actor
        public void second(JJ_Result result) {
            SECOND_MAPPING.putLongPlain(left, 1);
            result.r2 = SECOND_MAPPING.getLongPlain(right);
        }
    }

    /** {@link Atomics.Add} as a read and a write. */
    @AcrossRoutes
    @Outcome(id = "2", expect = ACCEPTABLE)
    @Outcome(id = "1", expect = FORBIDDEN, desc = "An add was lost")
    @JCStressTest
    @State
    public static class NonAtomicAdd {
        private final GlobalPtr word = AT_FIRST_HOME.take();

        @Actor
        public void first() {
            FIRST.putLong(word, FIRST.getLong(word) + 1);
        }

        @Actor
        public void second() {
            SECOND.putLong(word, SECOND.getLong(word) + 1);
        }

        @Arbiter
        public void after(J_Result result) {
            result.r1 = FIRST_HOME.memory().getLong(word);
        }
    }

    /** {@link SegmentRaces.DetachDuringAccess} with a copy that is checked but not guarded. */
    @Outcome(id = "(0|-1), 0", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The copy reached memory that had been reused")
    @Slow
    @JCStressTest
    @State
    public static class DroppedGuard {
        private static final FormattedHeap HEAP = heapMappedBy(SECOND_RANK);

        private final Segment segment = FIRST_HOME.attach(SegmentRaces.RACED_BYTES);
        private @Nullable Segment successor;

        @Actor
        public void owner() {
            segment.close();
            successor = FIRST_HOME.attach(SegmentRaces.RACED_BYTES);
        }

        @Actor
        public void visitor(JJ_Result result) {
            try {
                HEAP.memory().write(unguardedAddress(HEAP, segment.pointer()), SegmentRaces.ONES);
            } catch (InvalidPointerException refused) {
                result.r1 = -1;
            }
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = SegmentRaces.detachAndTellIfWritten(Objects.requireNonNull(successor));
        }
    }

    /** {@link ViewRaces.DetachUnderView} through an address that is used after its view has closed. */
    @Outcome(id = "(0|-1), 0", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The view reached memory that had been reused")
    @Slow
    @JCStressTest
    @State
    public static class ViewOutlived {
        private final Segment segment = FIRST_HOME.attach(SegmentRaces.RACED_BYTES);
        private @Nullable Segment successor;

        @Actor
        public void owner() {
            segment.close();
            successor = FIRST_HOME.attach(SegmentRaces.RACED_BYTES);
        }

        @Actor
        @SuppressWarnings("restricted")
        public void viewer(JJ_Result result) {
            MemorySegment unguarded;
            try (MemoryView view = FIRST.view(segment.pointer())) {
                unguarded = view.segment().reinterpret(Arena.global(), null);
            } catch (InvalidPointerException refused) {
                result.r1 = -1;
                return;
            }
            unguarded.copyFrom(SegmentRaces.ONES);
        }

        @Arbiter
        public void after(JJ_Result result) {
            result.r2 = SegmentRaces.detachAndTellIfWritten(Objects.requireNonNull(successor));
        }
    }

    /** {@link StackRaces.SlowPopAgainstPop} with a pop that takes no guard. */
    @Outcome(id = "7, 0|0, 7", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A node was freed under a pop")
    @Slow
    @JCStressTest
    @State
    public static class UnguardedPop {
        private final OneNode stack = new OneNode();

        @Actor
        public void slow(JJ_Result result) {
            result.r1 = stack.popSlowly(top -> new GlobalPtr(FIRST.getLong(top)));
        }

        @Actor
        public void quick(JJ_Result result) {
            result.r2 = stack.popAndCollect();
        }
    }

    /** {@link MapRaces.CompactionAgainstUpdates} with a move that is a read and a write. */
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "An update was lost, or a key was missed")
    @Slow
    @JCStressTest
    @State
    public static class CarelessMove {
        private static final OnePartition MAP = new OnePartition(false);

        @Actor
        public void mover() {
            MAP.moveCarelessly();
        }

        @Actor
        public void writer(Z_Result result) {
            result.r1 = MAP.growAndShrink();
        }
    }

    /** {@link MapRaces.ReuseAgainstGet} with a reader that does not notice reuse. */
    @Outcome(id = "true", expect = ACCEPTABLE)
    @Outcome(id = "false", expect = FORBIDDEN, desc = "A reused block was taken for the entry")
    @Slow
    @JCStressTest
    @State
    public static class UncheckedRead {
        private static final OnePartition MAP = new OnePartition(true).filled();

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

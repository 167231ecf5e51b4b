package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST_RANK;
import static io.pgas.stress.jcstress.Stage.SECOND_RANK;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.GlobalPtr;
import io.pgas.PointerGuard;
import io.pgas.samples.LockFreeStack;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJ_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The sample's stack, and so guards and retirement. A pop that finds nothing counts as 0. */
public final class StackRaces {
    private StackRaces() {}

    /** Each pushes and then pops, so neither may find the stack empty, and it ends empty. */
    @AcrossRoutes
    @Slow
    @Outcome(
            id = {"1, 2, 0", "2, 1, 0"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A value was lost, hidden or popped twice")
    @JCStressTest
    @State
    public static class PushThenPop {
        private final GlobalPtr top = AT_FIRST_HOME.take();
        private final LockFreeStack first = new LockFreeStack(FIRST_RANK, top);
        private final LockFreeStack second = new LockFreeStack(SECOND_RANK, top);

        @Actor
        public void first(JJJ_Result result) {
            first.push(1);
            result.r1 = first.pop().orElse(0);
        }

        @Actor
        public void second(JJJ_Result result) {
            second.push(2);
            result.r2 = second.pop().orElse(0);
        }

        @Arbiter
        public void after(JJJ_Result result) {
            result.r3 = first.pop().orElse(0);
        }
    }

    /** A pop dwells on a node while another takes it, retires it and has its owner collect. */
    @AcrossRoutes
    @Slow
    @Outcome(id = "7, 0|0, 7", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A node was detached under its guard, or popped twice")
    @JCStressTest
    @State
    public static class SlowPopAgainstPop {
        private final OneNode stack = new OneNode();

        @Actor
        public void slow(JJ_Result result) {
            try (PointerGuard guard = FIRST_RANK.guard()) {
                result.r1 = stack.popSlowly(guard::protect);
            }
        }

        @Actor
        public void quick(JJ_Result result) {
            result.r2 = stack.popAndCollect();
        }
    }
}

package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LLL_Result;

/** Pairs of operations on a queue. The last part of each outcome is what the queue then holds. */
public final class QueueRaces {
    private static final Shelf<GlobalQueue<Long>> QUEUES = new Shelf<>((pgas, name) ->
            GlobalQueue.builder(pgas, name, Codec.LONG).home(FIRST_HOME.rank()).open());

    private QueueRaces() {}

    /** Each offers and then polls, so neither may find the queue empty. */
    @AcrossRoutes
    @Slow
    @Outcome(
            id = {"1, 2, \\[]", "2, 1, \\[]"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An element was lost, hidden or delivered twice")
    @JCStressTest
    @State
    public static class OfferThenPoll {
        private final Shelf.Views<GlobalQueue<Long>> queue = QUEUES.take();

        @Actor
        public void first(LLL_Result result) {
            queue.first().add(1L);
            result.r1 = queue.first().poll();
        }

        @Actor
        public void second(LLL_Result result) {
            queue.second().add(2L);
            result.r2 = queue.second().poll();
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = List.copyOf(queue.first());
        }
    }

    /** One offers two elements while the other polls twice. */
    @Slow
    @Outcome(
            id = {"null, null, \\[1, 2]", "null, 1, \\[2]", "1, null, \\[2]", "1, 2, \\[]"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The elements did not come out once each and in order")
    @JCStressTest
    @State
    public static class FirstInFirstOut {
        private final Shelf.Views<GlobalQueue<Long>> queue = QUEUES.take();

        @Actor
        public void producer() {
            queue.first().add(1L);
            queue.first().add(2L);
        }

        @Actor
        public void consumer(LLL_Result result) {
            result.r1 = queue.second().poll();
            result.r2 = queue.second().poll();
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = List.copyOf(queue.first());
        }
    }

    /** One polls the head while the other removes it by value. */
    @Slow
    @Outcome(
            id = {"1, false, \\[2]", "2, true, \\[]"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "Both got the head, or neither did")
    @JCStressTest
    @State
    public static class PollAgainstRemove {
        private final Shelf.Views<GlobalQueue<Long>> queue = QUEUES.take(1, 2);

        @Actor
        public void poller(LLL_Result result) {
            result.r1 = queue.first().poll();
        }

        @Actor
        public void remover(LLL_Result result) {
            result.r2 = queue.second().remove(1L);
        }

        @Arbiter
        public void after(LLL_Result result) {
            result.r3 = List.copyOf(queue.first());
        }
    }
}

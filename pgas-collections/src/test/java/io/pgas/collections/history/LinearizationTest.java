package io.pgas.collections.history;

import static io.pgas.testing.history.Operation.NEVER;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.DELETE;
import static io.pgas.testing.model.Verb.GET;
import static io.pgas.testing.model.Verb.POLL;
import static io.pgas.testing.model.Verb.SET;
import static io.pgas.testing.model.Verb.SIZE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RouteKind;
import io.pgas.testing.history.Linearization;
import io.pgas.testing.history.Operation;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The checker of histories, on histories whose verdict is known. */
class LinearizationTest {
    @Test
    void aReadMayMissAWriteOnlyUntilThatHasReturned() {
        assertTrue(passes(Model.SLOTS, write(1, 0, 10), read(0, 5, 20)));
        assertTrue(passes(Model.SLOTS, write(1, 0, 10), read(0, 10, 20)));
        assertFalse(passes(Model.SLOTS, write(1, 0, 10), read(0, 11, 20)));
    }

    @Test
    void aWriteThatOneReadHasSeenIsSeenByTheNext() {
        assertTrue(passes(Model.SLOTS, write(1, 0, 100), read(0, 10, 20), read(1, 30, 40)));
        assertFalse(passes(Model.SLOTS, write(1, 0, 100), read(1, 10, 20), read(0, 30, 40)));
    }

    @Test
    void aDeadCallersOperationTakesEffectAtMostOnceAndNotBeforeItsStart() {
        Operation dead = operation(APPEND, 7, 10, NEVER, 0);
        assertTrue(passes(Model.QUEUE, dead, poll(0, 20, 30)));
        assertTrue(passes(Model.QUEUE, dead, poll(0, 20, 30), poll(7, 40, 50)));
        assertFalse(passes(Model.QUEUE, dead, poll(7, 20, 30), poll(7, 40, 50)));
        assertFalse(passes(Model.QUEUE, dead, poll(7, 0, 5)));
    }

    @Test
    void onlyOffersThatOverlapMayComeOutInEitherOrder() {
        Operation first = operation(APPEND, 1, 0, 10, 1);
        assertTrue(passes(Model.QUEUE, first, operation(APPEND, 2, 5, 15, 1), poll(2, 20, 30), poll(1, 40, 50)));
        assertFalse(passes(Model.QUEUE, first, operation(APPEND, 2, 11, 15, 1), poll(2, 20, 30), poll(1, 40, 50)));
    }

    @Test
    void agreesWithTryingEveryOrder() {
        Random random = new Random(1);
        int passed = 0;
        int histories = 2000;
        for (int count = 0; count < histories; count++) {
            List<Operation> history = shakenHistory(random);
            boolean expected = someOrderFits(Model.QUEUE.newState(), history);
            assertEquals(expected, passes(Model.QUEUE, history.toArray(Operation[]::new)), history::toString);
            passed += expected ? 1 : 0;
        }
        assertTrue(passed > histories / 10 && passed < histories * 9 / 10, passed + " were linearizable");
    }

    @Test
    void coverageWantsOverlapsOfCompletedCallsByEveryTwoRoutesAndADeath() {
        Coverage coverage = new Coverage();
        coverage.add(List.of(
                by(RouteKind.OWN, 0, 10),
                by(RouteKind.AERON, 5, 25),
                by(RouteKind.MAPPED, 20, 30),
                by(RouteKind.MAPPED, 1, NEVER)));
        assertFalse(coverage.isEnough(), coverage::toString);
        coverage.add(List.of(by(RouteKind.OWN, 0, 10), by(RouteKind.MAPPED, 5, 6)));
        assertTrue(coverage.isEnough(), coverage::toString);
    }

    /** Returns a sequential run whose times are so blurred that they may contradict it. */
    private static List<Operation> shakenHistory(Random random) {
        List<Long> state = Model.QUEUE.newState();
        List<Operation> history = new ArrayList<>();
        for (int index = 0; index < 7; index++) {
            Call call = Call.random(List.of(APPEND, APPEND, POLL, SIZE, DELETE), random);
            long start = 10L * (index + random.nextInt(5)) + index;
            long end = random.nextInt(8) == 0 ? NEVER : start + random.nextInt(25);
            history.add(new Operation(RouteKind.OWN, call, start, end, Model.QUEUE.apply(state, call)));
        }
        return history.stream().distinct().toList();
    }

    private static boolean someOrderFits(List<Long> state, List<Operation> left) {
        if (left.stream().noneMatch(Operation::hasReturned)) {
            return true;
        }
        for (Operation next : left) {
            List<Long> after = new ArrayList<>(state);
            if (left.stream().noneMatch(other -> other.end() < next.start())
                    && next.allows(Model.QUEUE.apply(after, next.call()))
                    && someOrderFits(
                            after,
                            left.stream().filter(other -> !other.equals(next)).toList())) {
                return true;
            }
        }
        return false;
    }

    private static boolean passes(Model model, Operation... history) {
        return Linearization.findViolation(model, List.of(history)).isEmpty();
    }

    private static Operation write(long value, long start, long end) {
        return operation(SET, value, start, end, 0);
    }

    private static Operation read(long result, long start, long end) {
        return operation(GET, 0, start, end, result);
    }

    private static Operation poll(long result, long start, long end) {
        return operation(POLL, 0, start, end, result);
    }

    private static Operation by(RouteKind route, long start, long end) {
        return new Operation(route, Call.of(GET), start, end, 0);
    }

    private static Operation operation(Verb verb, long value, long start, long end, long result) {
        return new Operation(RouteKind.OWN, Call.of(verb, value), start, end, result);
    }
}

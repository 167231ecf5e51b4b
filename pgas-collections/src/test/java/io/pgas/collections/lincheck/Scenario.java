package io.pgas.collections.lincheck;

import io.pgas.testing.model.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Some calls that run alone, and then lanes of calls that race. Each lane that is not empty is a thread. Lanes 0 and 2 belong
 * to one process, and lane 1 to another.
 */
record Scenario(List<Call> beginning, List<List<Call>> lanes) {
    static final int LANES = 3;

    /** How many calls each lane of a random scenario has. */
    private static final List<List<Integer>> SHAPES =
            List.of(List.of(1, 2, 0), List.of(2, 2, 0), List.of(1, 0, 3), List.of(1, 1, 1));

    private static final int LONGEST_BEGINNING = 8;

    /** Makes up the calls of random scenarios. */
    interface Calls {
        Call next(int lane, boolean alone, RandomGenerator random);
    }

    static Scenario after(Call... beginning) {
        return new Scenario(List.of(beginning), List.of());
    }

    static Scenario random(Calls calls, RandomGenerator random) {
        Scenario scenario = after(
                take(random.nextInt(LONGEST_BEGINNING + 1), () -> calls.next(random.nextInt(LANES), true, random)));
        for (int length : SHAPES.get(random.nextInt(SHAPES.size()))) {
            int lane = scenario.lanes.size();
            scenario = scenario.lane(take(length, () -> calls.next(lane, false, random)));
        }
        return scenario;
    }

    Scenario lane(Call... calls) {
        List<List<Call>> more = new ArrayList<>(lanes);
        more.add(List.of(calls));
        return new Scenario(beginning, more);
    }

    private static Call[] take(int count, Supplier<Call> calls) {
        return Stream.generate(calls).limit(count).toArray(Call[]::new);
    }
}

package io.pgas.collections.lincheck;

import io.pgas.testing.model.Call;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Shows Lincheck a {@link Trial}'s steps and none of its code, which makes an interleaving many times cheaper. Lincheck
 * instruments the classes that it can reach from a new test object or sees being used, and the trial is made out of its sight.
 */
public final class Screen {
    /** Lincheck cannot see a loop that waits for a stopped thread, so this ends it. */
    private static final int MOST_STEPS = 9000;

    private final AtomicInteger steps = new AtomicInteger();
    private Unseen unseen;

    public List<Long> begin(Search search, List<Call> calls) {
        return beginUnwatched(search, calls);
    }

    public long call(int lane, Call call) {
        return unseen.call(lane, call);
    }

    public long end() {
        return endUnwatched();
    }

    private List<Long> beginUnwatched(Search search, List<Call> calls) {
        Trial trial = search.newTrial();
        List<Long> results = trial.begin(search, calls);
        unseen = new Unseen(trial, this::step);
        return results;
    }

    private long endUnwatched() {
        return unseen.end();
    }

    /** This one atomic is the switch point. */
    private void step() {
        if (steps.incrementAndGet() > MOST_STEPS) {
            throw new AssertionError("no progress");
        }
    }
}

package io.pgas.collections.lincheck;

import io.pgas.collections.Codec;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A structure on array-backed heaps. Lincheck makes one for each interleaving, and calls its public methods. */
public abstract class Trial {
    static final LongAdder MADE = new LongAdder();

    private static final int PAGES = 64;

    final List<Participant> processes;
    final ArrayWorld world;

    Trial(int ranks) {
        MADE.increment();
        world = new ArrayWorld(ranks, PAGES);
        processes = List.of(world.join(0), world.join(ranks - 1));
    }

    public final List<Long> begin(Search search, List<Call> calls) {
        return beginUnwatched(search.tearsSwaps(), calls);
    }

    public final long call(int lane, Call call) {
        return apply(lane % processes.size(), call);
    }

    public final long end() {
        return endUnwatched();
    }

    abstract long apply(int process, Call call);

    /** Returns the contents once all calls have ended, and fails if the structure's own books disagree with them. */
    abstract List<Long> audit();

    static long decode(byte[] numberOrNull) {
        return numberOrNull == null ? 0 : Codec.LONG.decode(numberOrNull);
    }

    /** Gives each process a handle of its own. */
    final <H> List<H> handles(Function<Participant, H> open) {
        return processes.stream().map(open).toList();
    }

    private List<Long> beginUnwatched(boolean tearsSwaps, List<Call> calls) {
        List<Long> results = new ArrayList<>();
        calls.forEach(call -> results.add(apply(0, call)));
        if (tearsSwaps) {
            IntStream.range(0, processes.getFirst().size())
                    .forEach(rank -> world.heap(rank).tearSwaps());
        }
        return results;
    }

    private long endUnwatched() {
        return Model.digest(audit());
    }
}

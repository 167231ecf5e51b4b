package io.pgas.benchmarks.workers;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.Segment;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Attaching and detaching one small segment, while others stay attached. */
@State(Scope.Thread)
public class AttachBenchmark {
    private static final long BYTES = 16;

    private final Pgas pgas = Worker.fixture(Owner.class).pgas;
    private long lastPointer;

    /** A rank and its live segments. */
    static final class Owner {
        final Pgas pgas = Ranks.join();
        final List<Segment> live;

        Owner(int segments) {
            live = Stream.generate(() -> pgas.attach(BYTES)).limit(segments).toList();
        }
    }

    @Benchmark
    public void attachAndDetach() {
        try (Segment segment = pgas.attach(BYTES)) {
            long pointer = segment.pointer().bits();
            Worker.check(pointer != lastPointer, "a detached segment's pointer came back at once");
            lastPointer = pointer;
        }
    }

    @TearDown
    public void checkWhatIsLive() {
        Segment oldest = Worker.fixture(Owner.class).live.getFirst();
        Worker.check(pgas.memory().getLong(oldest.pointer()) == 0, "a live segment changed");
        try {
            pgas.memory().getLong(new GlobalPtr(lastPointer));
        } catch (InvalidPointerException _) {
            return;
        }
        Worker.check(false, "a detached segment can still be read");
    }
}

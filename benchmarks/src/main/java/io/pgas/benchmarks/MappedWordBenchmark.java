package io.pgas.benchmarks;

import io.pgas.RouteKind;
import org.openjdk.jmh.annotations.Warmup;

/** The word is in the peer's heap, mapped into this process. */
@Warmup(iterations = 2, time = 1)
public class MappedWordBenchmark extends WordBenchmark {
    @Override
    RouteKind route() {
        return RouteKind.MAPPED;
    }
}

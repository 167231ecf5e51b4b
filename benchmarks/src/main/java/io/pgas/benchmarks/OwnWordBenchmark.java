package io.pgas.benchmarks;

import io.pgas.RouteKind;
import org.openjdk.jmh.annotations.Warmup;

/** The word is in the caller's own heap. */
@Warmup(iterations = 2, time = 1)
public class OwnWordBenchmark extends WordBenchmark {
    @Override
    RouteKind route() {
        return RouteKind.OWN;
    }
}

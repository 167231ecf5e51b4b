package io.pgas.benchmarks;

import io.pgas.RouteKind;
import org.openjdk.jmh.annotations.Warmup;

/** The word is the peer's, reached over loopback. The compilers share the cores with two spinning threads, so warm-up is long. */
@Warmup(iterations = 10, time = 1)
public class AeronWordBenchmark extends WordBenchmark {
    @Override
    RouteKind route() {
        return RouteKind.AERON;
    }
}

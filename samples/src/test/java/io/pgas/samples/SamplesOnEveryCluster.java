package io.pgas.samples;

import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The checks of {@link ArraySamplesTest}, as 1 to 6 processes on each layout. The layer {@code contract} runs it. */
class SamplesOnEveryCluster {
    static Stream<Arguments> clusters() {
        return IntStream.rangeClosed(1, 6)
                .boxed()
                .flatMap(size -> (size == 1 ? List.of(Layout.SHM) : Layout.all())
                        .stream().map(layout -> Arguments.of(size, layout)));
    }

    @ParameterizedTest
    @MethodSource("clusters")
    void jacobiAndBfsPassTheirChecks(int size, Layout layout) {
        Ranks.run(size, layout, ArraySamplesTest.class);
    }
}

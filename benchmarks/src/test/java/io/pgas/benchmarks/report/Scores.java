package io.pgas.benchmarks.report;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** Made-up figures. */
final class Scores {
    private Scores() {}

    /** Returns a score whose contestant is its label's first word. */
    static Score score(String label, double... costs) {
        return Score.of(
                label.toLowerCase(Locale.ROOT).split("[ ,]", -1)[0],
                label,
                DoubleStream.of(costs).mapToObj(Sample::of).toList());
    }
}

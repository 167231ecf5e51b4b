package io.pgas.cli.internal.linktest;

import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Places a measure on a logarithmic scale from 0, the fastest link, to 1, the slowest. Routes differ a thousandfold. */
record Scale(Measure measure, double fastest, double slowest) {
    /** Links that are all alike should look alike, so a scale spans at least this factor. */
    private static final double LEAST_SPAN = 2;

    static Scale of(Measure measure, List<Link.Live> links) {
        DoubleSummaryStatistics values =
                links.stream().mapToDouble(link -> measure.of(link.speed())).summaryStatistics();
        return measure == Measure.LATENCY
                ? new Scale(measure, values.getMin(), Math.max(values.getMax(), values.getMin() * LEAST_SPAN))
                : new Scale(measure, values.getMax(), Math.min(values.getMin(), values.getMax() / LEAST_SPAN));
    }

    double position(Link.Live link) {
        return Math.abs(Math.log(measure.of(link.speed()) / fastest) / Math.log(slowest / fastest));
    }

    String label(double position) {
        return measure.format(fastest * Math.pow(slowest / fastest, position));
    }
}

package io.pgas.cli.internal.linktest;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;

/** The two things that are measured, and how to order and write them. */
enum Measure {
    LATENCY("Latency", "the round trip of an atomic add"),
    BANDWIDTH("Bandwidth", "the rate of blocking puts");

    private static final MathContext THREE_DIGITS = new MathContext(3);
    private static final List<String> TIME_UNITS = List.of("ns", "us", "ms", "s");
    private static final List<String> RATE_UNITS = List.of("B/s", "kB/s", "MB/s", "GB/s");

    final String title;
    final String meaning;

    Measure(String title, String meaning) {
        this.title = title;
        this.meaning = meaning;
    }

    double of(Speed speed) {
        return this == LATENCY ? speed.latencyNanos() : speed.bytesPerSecond();
    }

    Comparator<Link.Live> slowestFirst() {
        Comparator<Link.Live> ascending = Comparator.comparingDouble(link -> of(link.speed()));
        return this == LATENCY ? ascending.reversed() : ascending;
    }

    /** Returns three significant digits and a unit that suits them, such as "12.5 us". */
    String format(double value) {
        List<String> units = this == LATENCY ? TIME_UNITS : RATE_UNITS;
        BigDecimal rounded = BigDecimal.valueOf(value).round(THREE_DIGITS);
        int unit = 0;
        while (rounded.doubleValue() >= 1000 && unit < units.size() - 1) {
            rounded = rounded.movePointLeft(3);
            unit++;
        }
        return rounded.stripTrailingZeros().toPlainString() + " " + units.get(unit);
    }

    String format(Speed speed) {
        return format(of(speed));
    }
}

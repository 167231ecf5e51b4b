package io.pgas.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;

/** How a row's cost is shown. */
public enum Unit {
    /** The time of a call. */
    TIME,
    /** Operations a second, where a call is a window of {@link #WINDOW} operations. */
    RATE,
    /** Bytes a second, where a call moves {@link #BLOCK_BYTES} bytes. */
    BANDWIDTH,
    /** The cost is a percentage of one core. */
    CORE_SHARE,
    /** The cost is a ratio. */
    RATIO,
    /** The cost is memory. */
    BYTES;

    /** How many operations a pipelined contestant starts before it waits for them. */
    public static final int WINDOW = 256;

    /** The length of a bulk put. */
    public static final int BLOCK_BYTES = 1 << 20;

    private static final MathContext THREE_DIGITS = new MathContext(3);

    String format(double cost) {
        if (!Double.isFinite(cost)) {
            return "";
        }
        return switch (this) {
            case TIME -> time(cost);
            case RATE -> digits(WINDOW * 1e3 / cost) + " M/s";
            case BANDWIDTH -> digits(BLOCK_BYTES * 1e3 / cost) + " MB/s";
            case CORE_SHARE -> digits(cost) + "%";
            case RATIO -> digits(cost) + " ×";
            case BYTES -> digits(cost) + " B";
        };
    }

    /** Rounds to three significant digits, which is more than any two runs share. */
    static String digits(double value) {
        if (!Double.isFinite(value)) {
            return "";
        }
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String time(double nanos) {
        if (nanos < 999.5) {
            return digits(nanos) + " ns";
        }
        if (nanos < 999.5e3) {
            return digits(nanos / 1e3) + " µs";
        }
        return nanos < 999.5e6 ? digits(nanos / 1e6) + " ms" : digits(nanos / 1e9) + " s";
    }
}

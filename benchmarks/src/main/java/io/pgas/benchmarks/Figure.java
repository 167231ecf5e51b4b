package io.pgas.benchmarks;

import java.util.Locale;

/** A measured value and the most that it may be. */
record Figure(String name, double value, double limit) {
    boolean holds() {
        return value <= limit;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT, "%-52s %8.3f   at most %-5s %s", name, value, limit, holds() ? "holds" : "MISSED");
    }
}

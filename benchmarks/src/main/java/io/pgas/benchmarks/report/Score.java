package io.pgas.benchmarks.report;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One line of a row: a contestant's rounds, or why it has none. Without rounds every statistic is NaN.
 *
 * @param contestant the product, by the name that the command line knows
 * @param label the product and its variant, unique in the row
 */
public record Score(
        String contestant,
        String label,
        List<Sample> rounds,
        @Nullable Absence absence) {
    /** Why a contestant has no rounds. */
    public record Absence(Cause cause, String detail) {}

    /** The kinds of absence. Only a failure fails the run. */
    public enum Cause {
        NOT_CHOSEN,
        NOT_INSTALLED,
        FAILED
    }

    /** Returns the score of a contestant that played every round. */
    public static Score of(String contestant, String label, List<Sample> rounds) {
        return new Score(contestant, label, List.copyOf(rounds), null);
    }

    /** Returns the score of a contestant that has no figures. */
    public static Score absent(String contestant, String label, Cause cause, String detail) {
        return new Score(contestant, label, List.of(), new Absence(cause, detail));
    }

    boolean isMeasured() {
        return absence == null;
    }

    boolean isAbsentBecause(Cause cause) {
        return absence != null && absence.cause() == cause;
    }

    boolean isOurs() {
        return contestant.startsWith("pgas");
    }

    double median() {
        return medianOf(Sample::cost);
    }

    double p99() {
        return medianOf(Sample::p99);
    }

    double allocated() {
        return medianOf(Sample::allocated);
    }

    /** Returns the distance from the best round to the worst, as a share of the median. */
    double spread() {
        double[] costs = sorted(Sample::cost);
        return costs.length == 0 ? Double.NaN : (costs[costs.length - 1] - costs[0]) / median();
    }

    private double medianOf(ToDoubleFunction<Sample> figure) {
        double[] values = sorted(figure);
        return values.length == 0 ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    private double[] sorted(ToDoubleFunction<Sample> figure) {
        return rounds.stream().mapToDouble(figure).sorted().toArray();
    }
}

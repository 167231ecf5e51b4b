package io.pgas.benchmarks.report;

/**
 * What one contestant did in one round. A figure that was not measured is NaN.
 *
 * @param cost nanoseconds for a call, or percent of a core; less is better
 * @param p99 the nanoseconds within which 99 of 100 calls ended
 * @param allocated bytes of Java heap for a call
 */
public record Sample(double cost, double p99, double allocated) {
    /** Returns the sample of a round that gives only one figure. */
    public static Sample of(double cost) {
        return new Sample(cost, Double.NaN, Double.NaN);
    }
}

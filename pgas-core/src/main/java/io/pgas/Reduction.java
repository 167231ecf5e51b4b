package io.pgas;

/**
 * How an operand is combined with a value, in an accumulate, a signal or a reduction. Ints and longs are signed and
 * wrap on overflow; floats and doubles follow Java's arithmetic, {@link Math#min(double, double)} and {@link Math#max(double,
 * double)}. Later releases may add constants.
 */
public enum Reduction {
    // The order is part of the protocol between ranks.

    /** The sum. */
    SUM,
    /** The product. */
    PRODUCT,
    /** The smaller. */
    MIN,
    /** The greater. */
    MAX,
    /** The bits that both have. Not for floats or doubles. */
    AND,
    /** The bits that either has. Not for floats or doubles. */
    OR,
    /** The bits that exactly one has. Not for floats or doubles. */
    XOR,
    /** The operand. A reduction over all ranks gives the last rank's. */
    REPLACE
}

package io.pgas;

/**
 * The least or the greatest of all ranks' values, and where it is.
 *
 * @param value the value
 * @param location the least of the locations that were passed with that value
 * @see Communicator#allReduceWithLocation(Reduction, double, long)
 */
public record Extremum(double value, long location) {}

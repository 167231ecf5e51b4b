package io.pgas.cli.internal.linktest;

/**
 * One measurement of a link.
 *
 * @param latencyNanos the round trip of an atomic add
 * @param bytesPerSecond the rate of blocking puts
 */
record Speed(float latencyNanos, float bytesPerSecond) {}

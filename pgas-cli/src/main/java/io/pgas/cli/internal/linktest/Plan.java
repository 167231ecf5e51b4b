package io.pgas.cli.internal.linktest;

/**
 * How to measure.
 *
 * @param serial one link at a time, and not half the ranks' at once
 * @param warmup untimed operations before each measurement
 * @param messages timed operations in each measurement
 * @param messageBytes the length of each put
 * @param retests how many of the slowest links, by each measure, to measure again alone
 */
record Plan(boolean serial, int warmup, int messages, int messageBytes, int retests) {
    String describe() {
        return "%s; %d timed operations after %d to warm up; puts of %d bytes"
                .formatted(serial ? "one link at a time" : "N/2 pairs at once", messages, warmup, messageBytes);
    }
}

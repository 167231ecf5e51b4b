package io.pgas.benchmarks.workers;

import java.util.List;

/**
 * A worker's place in its deployment.
 *
 * @param index 0 for the worker that is measured
 * @param settings numbers whose meaning the role gives
 */
record Assignment(int index, int workers, List<Integer> settings) {
    /** The host of a server; its client is on host 0. */
    static final int SERVER = 1;

    /** Returns the address of a host. */
    static String address(int host) {
        return System.getProperty("benchmark.hosts").split(",", -1)[host];
    }

    int setting(int position) {
        return settings.get(position);
    }
}

package io.pgas.benchmarks.workers;

import java.util.List;

/**
 * A worker's place in its deployment.
 *
 * @param index 0 for the worker that is measured
 * @param settings numbers whose meaning the role gives
 */
record Assignment(int index, int workers, List<Integer> settings) {
    static final String LOOPBACK = "127.0.0.1";

    int setting(int position) {
        return settings.get(position);
    }
}

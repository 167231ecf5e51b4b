package io.pgas.benchmarks.players;

import java.util.List;

/**
 * A player's place in its team.
 *
 * @param index 0 for the player that is measured
 * @param settings numbers whose meaning the role gives
 */
record Seat(int index, int players, List<Integer> settings) {
    static final String LOOPBACK = "127.0.0.1";

    int setting(int position) {
        return settings.get(position);
    }
}

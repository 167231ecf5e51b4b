package io.pgas;

import io.pgas.internal.runtime.OpenTeam;

/**
 * Some of a job's ranks, with numbers, collectives and windows of their own. {@link Communicator#split} makes one. Thread-safe.
 *
 * <p>A team's collectives involve its members alone, and go on working when a rank outside it is lost. Different teams'
 * collectives may run at once, on different ranks or on different threads of one rank. Roots, parts of windows and the order of
 * gathered data use the team's numbers. Pointers, {@link GlobalMemory} and exceptions use {@linkplain #clusterRank the cluster's}.
 */
public sealed interface Team extends Communicator, AutoCloseable permits OpenTeam {
    /**
     * Leaves the team and gives its memory back, without waiting for any other rank. Its collectives then throw
     * {@link IllegalStateException}; closing again does nothing. Teams that were split from it go on working. So do its windows,
     * and this rank then leaves when the last of them has closed.
     *
     * <p>A collective of the team that this rank has not entered throws {@link RankUnavailableException} on the others.
     */
    @Override
    void close();
}

package io.pgas.internal.runtime;

import io.pgas.Team;
import io.pgas.internal.collective.Collectives;
import io.pgas.internal.window.Windows;
import java.util.concurrent.atomic.AtomicBoolean;

/** One rank's handle on a team. */
public final class OpenTeam extends CollectiveCalls implements Team {
    private final Collectives collectives;
    private final RoutedMemory memory;
    private final Windows windows;
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenTeam(Collectives collectives, RoutedMemory memory, Windows windows) {
        this.collectives = collectives;
        this.memory = memory;
        this.windows = windows;
    }

    @Override
    public int rank() {
        return collectives.members().rank();
    }

    @Override
    public int size() {
        return collectives.members().size();
    }

    @Override
    public int clusterRank(int rank) {
        return collectives.members().clusterRank(rank);
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            collectives.release();
        }
    }

    @Override
    public String toString() {
        return "Team[rank " + rank() + " of " + size() + "]";
    }

    @Override
    Collectives collectives() {
        if (closed.get()) {
            throw new IllegalStateException("this team is closed");
        }
        return collectives;
    }

    @Override
    RoutedMemory routedMemory() {
        return memory;
    }

    @Override
    Windows windows() {
        return windows;
    }
}

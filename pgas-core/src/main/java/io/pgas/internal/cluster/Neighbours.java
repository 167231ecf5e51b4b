package io.pgas.internal.cluster;

import org.jspecify.annotations.Nullable;

/**
 * The file-lock detector: what the {@link Roster} on this host says of the ranks that have run here. There may be no roster yet, and
 * a service's may be replaced. Thread-safe.
 */
public final class Neighbours {
    /** A rank that has run in this directory. Its record is null while it starts. */
    public record Neighbour(Phase phase, @Nullable RankRecord record) {}

    private final HeapPins pins = new HeapPins();
    private @Nullable Roster roster;

    /** Goes over to another roster, or to none. The last one is not touched once this has returned. */
    public synchronized void use(@Nullable Roster next) {
        roster = next;
        if (next == null || next.isService()) {
            pins.use(next);
        }
    }

    /** Returns a number above every rank that has run here. */
    public synchronized int limit() {
        return roster == null ? 0 : roster.entries();
    }

    public HeapPins pins() {
        return pins;
    }

    /** Returns null for a rank that has never run here. Costs a system call if it seems to be running. */
    public synchronized @Nullable Neighbour find(int rank) {
        checkForDeath(rank);
        Phase phase = phase(rank);
        return phase == Phase.ABSENT ? null : new Neighbour(phase, record(rank));
    }

    synchronized void checkForDeath(int rank) {
        if (roster != null && rank < roster.entries()) {
            roster.checkForDeath(rank);
        }
    }

    synchronized Phase phase(int rank) {
        return roster != null && rank < roster.entries() ? roster.phase(rank) : Phase.ABSENT;
    }

    synchronized @Nullable RankRecord record(int rank) {
        return roster != null && rank < roster.entries() ? roster.lastRecord(rank) : null;
    }
}

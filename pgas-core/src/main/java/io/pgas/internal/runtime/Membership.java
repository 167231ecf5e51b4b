package io.pgas.internal.runtime;

import io.pgas.internal.host.Roster;
import io.pgas.internal.protocol.Phase;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows of each other's phase. For a neighbour, which shares its directory, the roster is the authority, and only
 * proven death makes it lost. Any other rank tells its phases over a connection, and is lost when that falls silent.
 */
final class Membership {
    static final String DIED = "has died, or exited without closing";

    private final Roster roster;
    private final AtomicReferenceArray<@Nullable Phase> heard;
    private final AtomicReferenceArray<@Nullable String> losses;

    Membership(Roster roster, int size) {
        this.roster = roster;
        this.heard = new AtomicReferenceArray<>(size);
        this.losses = new AtomicReferenceArray<>(size);
    }

    boolean isNeighbour(int rank) {
        return roster.phase(rank) != Phase.ABSENT;
    }

    Phase phase(int rank) {
        Phase phase = roster.phase(rank);
        if (phase != Phase.ABSENT) {
            return phase;
        }
        Phase told = heard.get(rank);
        if (told != Phase.FINISHED && losses.get(rank) != null) {
            return Phase.LOST;
        }
        return told == null ? Phase.ABSENT : told;
    }

    /** Says why a rank is lost, or returns null if it is not. */
    @Nullable
    String loss(int rank) {
        Phase phase = roster.phase(rank);
        return phase == Phase.LOST ? DIED : phase == Phase.ABSENT ? losses.get(rank) : null;
    }

    void onPhase(int rank, Phase phase) {
        heard.set(rank, phase);
    }

    void onSilent(int rank, String reason) {
        losses.compareAndSet(rank, null, reason);
    }
}

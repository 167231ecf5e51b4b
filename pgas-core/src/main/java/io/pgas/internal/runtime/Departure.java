package io.pgas.internal.runtime;

import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.Poller;
import io.pgas.internal.network.Progress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a closed rank of a job serving until every rank has closed or is lost.
 *
 * <p>Ranks form a tree, so that each needs only a few connections. A rank waits for its children's subtrees to depart, then for its
 * parent to finish. A lost child is replaced by its own children and a lost parent by the next ancestor; with no ancestor left, a
 * rank checks the whole tree itself. When all ranks are neighbours the roster shows everything, and no message is needed.
 */
final class Departure {
    private static final int FAN_OUT = 4;

    /** How long a finished rank stays for its last notice to be acknowledged. */
    private static final Duration FAREWELL = Duration.ofSeconds(3);

    private final Settings settings;
    private final Roster roster;
    private final JobMembership membership;
    private final @Nullable Progress progress;
    private final BooleanSupplier halted;

    /** One deadline for all ranks that have never appeared, however many they are. */
    private final Poller forAbsent;

    Departure(
            Settings settings,
            Roster roster,
            JobMembership membership,
            @Nullable Progress progress,
            BooleanSupplier halted) {
        this.settings = settings;
        this.roster = roster;
        this.membership = membership;
        this.progress = progress;
        this.halted = halted;
        this.forAbsent = new Poller(settings.timeout());
    }

    /** Departs once {@code windowsClosed} has completed. */
    void run(CompletableFuture<?> windowsClosed) {
        int rank = settings.rank();
        if (!windowsClosed.isDone()) {
            announce(Phase.CLOSING);
            windowsClosed.join();
        }
        announce(Phase.DEPARTED);
        awaitChildren(rank);
        // Listening to the ancestor comes first, or it could finish and go before it knew whom to tell.
        int ancestor = liveAncestor(rank);
        announce(Phase.SUBTREE_DEPARTED);
        while (ancestor >= 0 && !await(ancestor, Phase.FINISHED)) {
            ancestor = liveAncestor(ancestor);
        }
        if (ancestor < 0 && rank != 0) {
            awaitChildren(0);
        }
        announce(Phase.FINISHED);
        Poller.awaitWhile(
                () -> progress != null && progress.ask(endpoint -> endpoint.owesAnyOf(this::needsTelling)), FAREWELL);
    }

    private boolean needsTelling(int peer) {
        return peer >= 0
                && !membership.isNeighbour(peer)
                && !membership.phase(peer).hasReached(Phase.FINISHED);
    }

    private void announce(Phase phase) {
        checkNotHalted();
        roster.setPhase(settings.rank(), phase);
        if (progress != null) {
            progress.post(endpoint -> endpoint.announce(phase));
        }
    }

    private void awaitChildren(int parent) {
        int end = Math.min(settings.size(), (parent + 1) * FAN_OUT + 1);
        for (int child = parent * FAN_OUT + 1; child < end; child++) {
            if (child != settings.rank() && !await(child, Phase.SUBTREE_DEPARTED)) {
                awaitChildren(child);
            }
        }
    }

    /** Returns the nearest ancestor that is in touch, or -1. */
    private int liveAncestor(int rank) {
        int ancestor = rank;
        while (ancestor > 0) {
            ancestor = (ancestor - 1) / FAN_OUT;
            if (await(ancestor, Phase.RUNNING)) {
                return ancestor;
            }
        }
        return -1;
    }

    /** Waits until a rank has reached a phase, or returns false if it is lost first. */
    private boolean await(int peer, Phase wanted) {
        Poller pace = new Poller(settings.timeout());
        while (true) {
            checkNotHalted();
            Phase phase = membership.phase(peer);
            if (phase == Phase.LOST) {
                return false;
            }
            if (phase.hasReached(wanted) || isEverybodyKnownToBeDone()) {
                return true;
            }
            if (phase == Phase.ABSENT
                    && !forAbsent.hasTimeLeft()
                    && membership.view().record(peer) == null) {
                return false;
            }
            if (membership.isNeighbour(peer)) {
                roster.checkForDeath(peer);
            } else if (progress != null) {
                progress.post(endpoint -> endpoint.connect(peer));
            }
            pace.pause();
        }
    }

    private void checkNotHalted() {
        if (halted.getAsBoolean()) {
            throw new IllegalStateException("rank " + settings.rank() + " was stopped while it closed");
        }
    }

    private boolean isEverybodyKnownToBeDone() {
        for (int peer = 0; peer < settings.size(); peer++) {
            if (!roster.phase(peer).hasReached(Phase.DEPARTED)) {
                return false;
            }
        }
        return true;
    }
}

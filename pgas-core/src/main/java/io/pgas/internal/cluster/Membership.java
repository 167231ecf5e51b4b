package io.pgas.internal.cluster;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The policy that turns what two failure detectors find into a {@link ClusterView}.
 *
 * <p>A <i>neighbour</i>, which is a rank that shares this process's directory, holds a file lock while it lives. {@link #poll} tests
 * those locks, and they are the authority: a death is certain, and a stopped process is never taken for a dead one. Any other rank
 * is judged by its heartbeats, which the endpoint reports through the {@code on} methods. Those never block.
 */
public abstract sealed class Membership permits JobMembership, ServiceMembership {
    /** How often {@link #poll} is to be called. */
    public static final long POLL_NANOS = 200_000_000;

    static final String DIED = "has died, or exited without closing";

    final RankRecord self;
    final ClusterView view;
    final Neighbours neighbours;

    Membership(RankRecord self, Neighbours neighbours, Executor notifier) {
        this.self = self;
        this.neighbours = neighbours;
        this.view = new ClusterView(self, notifier);
    }

    public final ClusterView view() {
        return view;
    }

    /**
     * Tests the neighbours' locks. One thread at a time calls this.
     *
     * @param network runs a task between two steps of the endpoint, or drops it if there is none
     */
    public abstract void poll(Consumer<Consumer<Connections>> network);

    /** Returns the record of a neighbour that can be called. */
    public abstract @Nullable RankRecord neighbour(int rank);

    /** Learns that a rank has refused this process or stayed silent past the timeout, just before the calls to it fail. */
    public abstract void onUnreachable(int rank, String reason);

    /** Learns that a first contact has waited a whole timeout for a rank to appear. */
    public final void onAbsent(int rank, String reason) {
        view.beginOutageIfUnknown(rank, reason);
        view.setDown(rank, reason);
    }

    /** Learns that a rank has accepted a connection. */
    public void onConnected(RankRecord peer) {}

    /** Learns the phase that a rank has announced over its connection. */
    public void onPhase(int rank, Phase phase) {}

    /** Returns what this process knows of its service's copies. */
    public Copies copies() {
        return self.copies();
    }

    /** Learns what another member, which does not contradict this one, knows of the copies. */
    public void onCopies(Copies heard) {}

    /** Pins the heap of another rank of a service, or says why that rank cannot have come with it. */
    public @Nullable Objection admit(RankRecord peer) {
        return null;
    }

    /** Learns that another member rightly refuses this rank's heap. */
    public void onObjection(Objection objection) {}

    /** Tells whether requests may be applied. Until then their callers keep repeating them. */
    public boolean isServing() {
        return true;
    }

    /** Says, after "rank N", why this rank takes no callers; null if it does. */
    public @Nullable String refusal() {
        return null;
    }
}

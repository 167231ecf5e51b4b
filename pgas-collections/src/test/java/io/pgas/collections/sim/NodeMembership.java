package io.pgas.collections.sim;

import io.pgas.MembershipEvent;
import io.pgas.internal.cluster.ClusterView;
import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.OwnHeap;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.ServiceDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * A process's production {@link Membership}, on a real roster with real file locks, and the checks on its view. No heap is ever lost
 * or restored in a run, so every objection to one is false.
 */
final class NodeMembership {
    final Membership membership;
    final ClusterView view;

    private final World world;
    private final Node node;
    private final Path host;
    private final ServiceDirectory service;
    private final OwnHeap ownHeap;

    /** Holds a rank's lock. */
    private ClusterDirectory place;

    private boolean closing;

    /** {@code heap} is null in a client. */
    NodeMembership(World world, Node node, RankRecord record, FormattedHeap heap, LongSupplier clock) {
        this.world = world;
        this.node = node;
        this.host = node.machine.host;
        Duration timeout = Duration.ofNanos(world.plan.timeout());
        try {
            place = heap == null
                    ? null
                    : ClusterDirectory.enter(
                            host, record.cluster(), record.rank(), record.size(), record.service(), timeout);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        if (record.service()) {
            service = new ServiceDirectory(host, record.cluster(), record.size());
            service.refresh();
            ownHeap = heap == null ? null : new OwnHeap(record, heap, false, service.neighbours(), timeout, clock);
            membership = new ServiceMembership(record, service.neighbours(), ownHeap, _ -> false, Runnable::run);
        } else {
            service = null;
            ownHeap = null;
            Neighbours neighbours = new Neighbours();
            neighbours.use(place.roster());
            membership = new JobMembership(record, neighbours, Runnable::run);
        }
        view = membership.view();
        view.setObserver(this::checkOutage);
        view.addListener(this::checkEvent);
    }

    void start(RankRecord record) {
        if (ownHeap != null) {
            ownHeap.review();
        }
        if (place != null) {
            place.roster().publish(record);
        }
        node.post(this::poll);
    }

    boolean isLostForGood(int rank) {
        return service == null && view.outage(rank) != null;
    }

    /** Tells whether the view has caught up with a rank. A job only watches its neighbours unasked. */
    boolean isRightAbout(Machine rank) {
        if (service == null) {
            return rank.isRunning() || !rank.node.membership.sharesRosterWith(this) || view.loss(rank.rank) != null;
        }
        return view.states().stream()
                .anyMatch(state ->
                        state.rank() == rank.rank && state.isUp() && state.incarnation() == rank.node.incarnation());
    }

    void beginClosing() {
        closing = true;
    }

    void dropLock() {
        if (place != null) {
            place.close();
            place = null;
        }
    }

    void die() {
        if (closing && place != null) {
            place.roster().setPhase(node.rank(), Phase.FINISHED);
        }
        dropLock();
        if (service != null) {
            service.close();
        }
    }

    private boolean sharesRosterWith(NodeMembership other) {
        return host.equals(other.host) && node.diedAt() > other.node.startedAt;
    }

    private void poll() {
        if (closing) {
            return;
        }
        if (service != null) {
            service.refresh();
            view.learnSize(service.learnSize(view.size()));
        }
        membership.poll(task -> node.post(() -> task.accept(node.endpoint)));
        Violation.unless(membership.refusal() == null, "view: %s %s", node, membership.refusal());
        world.timeline.after(Membership.POLL_NANOS, () -> node.post(this::poll));
    }

    private void checkOutage(int rank) {
        String reason = view.outage(rank);
        if (reason != null) {
            Violation.unless(!world.plan.gentle(), "progress: to %s, rank %d %s", node, rank, reason);
            Violation.unless(!reason.contains("PGAS_ACCEPT_LOSS"), "view: to %s, rank %d %s", node, rank, reason);
            world.reachedIf(reason.contains("PGAS_TIMEOUT"), Rare.DEADLINE_REACHED);
            world.reachedIf(service == null, Rare.LOST_FOR_GOOD);
        }
    }

    private void checkEvent(MembershipEvent event) {
        Node subject = world.machines.get(event.rank()).node;
        if (event.isUp() || subject == null || !subject.membership.host.equals(host)) {
            return;
        }
        world.reachedIf(!subject.isAlive(), Rare.NEIGHBOUR_FOUND_DEAD);
        boolean restarted = event.incarnation() > 0 && subject.incarnation() > event.incarnation();
        if (subject.isAlive() && !subject.membership.closing && !restarted) {
            // Later, since the view logs what a listener throws.
            node.post(() -> Violation.unless(false, "view: to its living neighbour %s, %s", node, event));
        }
    }
}

package io.pgas.internal.cluster;

import io.pgas.internal.cluster.Neighbours.Neighbour;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A service's policy. No absence is final. To every rank that is not mapped a connection is kept, or tried again and again, which
 * is how restarts, moves and lost heaps come to light. A rank counts only with the heap that is {@linkplain HeapPins pinned} for it.
 */
public final class ServiceMembership extends Membership {
    private final HeapPins pins;
    private final @Nullable OwnHeap own;
    private final IntPredicate maps;
    private final AtomicReference<Copies> copies;

    /**
     * Starts with no rank up or down.
     *
     * @param own null in a client
     * @param maps tells whether a rank's heap is mapped, should it be a neighbour
     */
    public ServiceMembership(
            RankRecord self, Neighbours neighbours, @Nullable OwnHeap own, IntPredicate maps, Executor notifier) {
        super(self, neighbours, notifier);
        assert self.service();
        this.pins = neighbours.pins();
        this.own = own;
        this.maps = maps;
        this.copies = new AtomicReference<>(self.copies());
        if (own != null && self.replicated()) {
            own.onReplicated();
        }
    }

    @Override
    public Copies copies() {
        return copies.get();
    }

    /** A holder takes a service's id only by {@linkplain #onAdmitted joining} it. */
    @Override
    public void onCopies(Copies heard) {
        advance(own != null && heard.isReplicated() ? Copies.three(0) : heard);
    }

    /** Learns which service this holder belongs to. */
    public void onAdmitted(long service) {
        advance(Copies.three(service));
    }

    /** Settles the number of copies if enough ranks of a new service have appeared, and otherwise looks for them. */
    public void reviewCopies(Consumer<Consumer<Connections>> network) {
        if (own == null && copies().equals(Copies.three(0))) {
            // A client that has come before the founding learns the id from the seeds.
            network.accept(connections -> connections.lookUp(0));
        }
        List<Copies> appeared = new ArrayList<>();
        for (int rank = 0; rank < view.size() && copies().isOpen(); rank++) {
            RankRecord heard = rank == self.rank() ? self : view.record(rank);
            RankRecord record = heard != null ? heard : neighbour(rank);
            if (record != null) {
                onCopies(record.copies());
                appeared.add(record.copies());
            }
            int wanted = rank;
            network.accept(connections -> connections.lookUp(wanted));
        }
        Copies decided = own != null && copies().isOpen() ? Copies.ofNewService(appeared, view.size()) : null;
        if (decided != null) {
            advance(decided);
        }
    }

    /** Returns a rank's entry in this directory, unless that rank is known to have gone on to another host. */
    public @Nullable Neighbour findNeighbour(int rank) {
        // First, since a neighbour publishes its record before it can be heard of.
        RankRecord heard = view.record(rank);
        Neighbour neighbour = neighbours.find(rank);
        RankRecord last = neighbour == null ? null : neighbour.record();
        if (heard == null || last == null) {
            return neighbour;
        }
        boolean moved = heard.uuid().equals(last.uuid())
                ? heard.incarnation() > last.incarnation()
                : HeapId.names(pins.heap(rank), heard.uuid()) && view.outage(rank) == null;
        return moved ? null : neighbour;
    }

    @Override
    public void poll(Consumer<Consumer<Connections>> network) {
        if (own != null) {
            own.advanceAge();
            own.review();
            own.logRefusal(copies());
        }
        for (int rank = 0; rank < view.size(); rank++) {
            view.reviewRoute(rank);
            // Before the record, which a later start would make look like an older copy's.
            long start = pins.start(rank);
            Neighbour neighbour = findNeighbour(rank);
            if (neighbour != null) {
                report(rank, neighbour, start);
            }
            if (rank != self.rank()) {
                network.accept(chooseConnection(rank, neighbour));
            }
        }
    }

    @Override
    public @Nullable RankRecord neighbour(int rank) {
        Neighbour neighbour = neighbours.find(rank);
        RankRecord record = neighbour == null || neighbour.phase() != Phase.RUNNING ? null : neighbour.record();
        return record != null && HeapId.admits(pins.heap(rank), record.heapId()) ? record : null;
    }

    @Override
    public void onConnected(RankRecord peer) {
        view.endOutage(peer.rank());
        if (findNeighbour(peer.rank()) == null) {
            view.setUp(peer.rank(), peer.incarnation());
        }
        if (own != null) {
            own.onAcceptedBy(peer.rank());
        }
    }

    @Override
    public void onUnreachable(int rank, String reason) {
        // Asked first, since an outage makes a rank that has moved count as a neighbour again.
        boolean isRemote = findNeighbour(rank) == null;
        view.beginOutage(rank, reason);
        if (isRemote) {
            view.setDown(rank, reason);
        }
    }

    @Override
    public @Nullable Objection admit(RankRecord peer) {
        RankRecord known = view.record(peer.rank());
        if (copies().isReplicated()) {
            Phase local = neighbours.phase(peer.rank());
            if (local != Phase.STARTING && local != Phase.RUNNING) {
                pins.replaceHeap(peer.rank(), peer.heapId());
            }
            long missing = findMissingStart(peer, known);
            return missing == 0 ? null : new Objection(peer.heapId(), missing, peer.uuid());
        }
        long pin = known == null || HeapId.admits(known.heapId(), peer.heapId()) ? offerHeap(peer) : known.heapId();
        if (!HeapId.admits(pin, peer.heapId())) {
            return new Objection(pin, 0, peer.uuid());
        }
        long missing = findMissingStart(peer, known);
        return missing == 0 ? null : new Objection(pin, missing, peer.uuid());
    }

    @Override
    public void onObjection(Objection objection) {
        if (own != null) {
            own.onObjection(objection);
            view.reviewRoute(self.rank());
        }
    }

    @Override
    public boolean isServing() {
        return own == null || own.isUsable();
    }

    @Override
    public @Nullable String refusal() {
        return own == null ? null : own.refusal();
    }

    private void advance(Copies next) {
        Copies before = copies.getAndUpdate(known -> next.follows(known) ? next : known);
        if (own != null && before.isOpen() && next.isReplicated()) {
            own.onReplicated();
        }
    }

    private void report(int rank, Neighbour neighbour, long start) {
        RankRecord record = neighbour.record();
        long pin = pins.heap(rank);
        if (neighbour.phase().hasReached(Phase.FINISHED)) {
            view.setDown(rank, describeDeparture(neighbour));
        } else if (record != null
                && (!HeapId.admits(pin, record.heapId()) || record.lineage().lacks(start))) {
            view.setDown(rank, HeapId.describeLoss(rank, pin, record.uuid()));
        } else if (record != null && HeapId.names(pin, record.uuid())) {
            view.setUp(rank, record.incarnation());
        }
    }

    private Consumer<Connections> chooseConnection(int rank, @Nullable Neighbour neighbour) {
        RankRecord record = neighbour == null ? null : neighbour.record();
        if (neighbour == null || !HeapId.admits(pins.heap(rank), record == null ? 0 : record.heapId())) {
            return connections -> connections.connect(rank);
        }
        // Writes to a replicated shard go through its primary, even from a process that maps its heap.
        if (maps.test(rank) && !copies().isReplicated()) {
            return connections -> connections.disconnect(rank);
        }
        if (neighbour.phase() == Phase.RUNNING) {
            return connections -> connections.connect(rank);
        }
        return record == null ? _ -> {} : connections -> abandon(connections, record, neighbour);
    }

    private void abandon(Connections connections, RankRecord dead, Neighbour neighbour) {
        int rank = dead.rank();
        RankRecord heard = view.record(rank);
        // The news of a death may have been overtaken by the next start.
        if ((heard == null || heard.incarnation() <= dead.incarnation()) && view.outage(rank) == null) {
            connections.abandon(
                    rank, describeDeparture(neighbour) + "; calls over Aeron work again when it has restarted");
        }
        // It may come back on another host.
        connections.lookUp(rank);
    }

    /** Returns the pin in force. A neighbour pins its heap itself, when its probation is over. */
    private long offerHeap(RankRecord peer) {
        Neighbour neighbour = neighbours.find(peer.rank());
        RankRecord local = neighbour == null ? null : neighbour.record();
        return neighbour != null && (local == null || local.uuid().equals(peer.uuid()))
                ? pins.heap(peer.rank())
                : pins.offerHeap(peer.rank(), peer.heapId());
    }

    /** Returns a start that a rank is known to have made and that the heap in this record has not gone through, or 0. */
    private long findMissingStart(RankRecord peer, @Nullable RankRecord known) {
        Lineage lineage = peer.lineage();
        if (known != null && known.lineage().contains(lineage.latest())) {
            // The record is the known one, or an earlier one that was delayed.
            return 0;
        }
        long start = known == null ? 0 : known.lineage().latest();
        if (!lineage.lacks(start)) {
            start = pins.offerStart(peer.rank(), lineage);
        }
        return lineage.lacks(start) ? start : 0;
    }

    private static String describeDeparture(Neighbour neighbour) {
        return neighbour.phase() == Phase.FINISHED ? "has closed" : DIED;
    }
}

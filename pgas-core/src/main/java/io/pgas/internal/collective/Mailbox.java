package io.pgas.internal.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAccess.Pin;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.rma.AbstractTransfers;
import io.pgas.internal.rma.WaitPacer;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One member's sending and waiting, for one thread at a time. It writes into other members' {@link Inboxes}, and waits only for words
 * in its own heap.
 *
 * <p>No wait is endless, since each is for a certain member that owes a write. If that member is lost or closes its rank, the waiter
 * sees so within 50 ms. If it gives up, or closes the team, it sends an abort to all who may wait for it, and they give up in turn and
 * pass on whom to blame. Having given up is final, since the members no longer agree on what has been sent.
 */
final class Mailbox {
    /** A mapped peer usually answers within so many looks, and reading the clock would take longer than one. */
    private static final int QUICK_LOOKS = 32;

    private record Delivery(int member, Route route, Reply reply, boolean borrows) {}

    final Members members;
    final FormattedHeap heap;
    final Memory memory;

    /** Where this member's mailbox lies in its heap. */
    final long address;

    private final Peers peers;
    private final Inboxes own;
    private final int rank;
    private final @Nullable Inboxes[] mapped;
    private final Spinner spinner = new Spinner();
    private final Queue<Delivery> deliveries = new ArrayDeque<>();
    private final BooleanSupplier arrival = this::hasArrived;

    private long sequence;
    private boolean usesNetwork;
    private @Nullable Absence broken;

    // The wait under way, which ends once either word has reached its value.
    private long firstWord;
    private long firstValue;
    private long secondWord;
    private long secondValue;

    Mailbox(FormattedHeap heap, Peers peers, Members members) {
        this.members = members;
        this.heap = heap;
        this.memory = heap.memory();
        this.peers = peers;
        this.own = new Inboxes(heap);
        this.rank = heap.rank();
        this.mapped = new Inboxes[members.size()];
        this.address = members.isCluster() ? HeapHeader.INBOXES : addressOf(members.mailbox(members.rank()));
    }

    /** Returns where a segment lies that this rank has attached, and will not detach meanwhile. */
    long addressOf(long pointer) {
        try (Pin pin = heap.access().pin(pointer, 0, 1)) {
            return pin.address();
        }
    }

    void checkUnbroken() {
        if (broken != null) {
            throw failure(broken);
        }
    }

    /** Returns the number of the next run of rounds, which all members count alike. */
    long nextSequence() {
        return ++sequence;
    }

    /** Does {@link Inboxes#deliver} on a member. */
    void deliver(int member, int round, long[] message, int words) {
        Route route = peers.route(members.clusterRank(member));
        Inboxes inboxes = mappedInboxes(member, route);
        if (inboxes != null) {
            inboxes.deliver(members.mailbox(member), round, sequence, message, words);
        } else {
            send(member, route, Inboxes.delivery(members.mailbox(member), round, sequence, message, words), null);
        }
    }

    /** Does {@link Inboxes#store} on a member. The source must stay unchanged until {@link #awaitDeliveries} or {@link #giveUp}. */
    void store(int member, int word, long value, int offset, MemorySegment source, long start, int bytes) {
        Route route = peers.route(members.clusterRank(member));
        Inboxes inboxes = mappedInboxes(member, route);
        long mailbox = members.mailbox(member);
        if (inboxes != null) {
            inboxes.store(mailbox, word, value, offset, source, start, bytes);
        } else if (bytes > 0 && AbstractTransfers.canLend(source)) {
            send(member, route, Inboxes.storing(mailbox, word, value, offset, 0).flip(), source.asSlice(start, bytes));
        } else {
            ByteBuffer request = Inboxes.storing(mailbox, word, value, offset, bytes);
            MemorySegment.copy(source, JAVA_BYTE, start, request.array(), request.position(), bytes);
            send(member, route, request.position(request.position() + bytes).flip(), null);
        }
    }

    /** Tells whether this member, which has written to the other before, does so without the network. */
    boolean isMapped(int member) {
        return mapped[member] != null;
    }

    /** Waits until a word of this heap, which a member is to write, has reached a value. */
    void await(int member, long word, long value) {
        awaitEither(member, word, value, member, word, value);
    }

    /** Waits for the earlier of two such writes. */
    void awaitEither(int first, long firstWord, long firstValue, int second, long secondWord, long secondValue) {
        this.firstWord = firstWord;
        this.firstValue = firstValue;
        this.secondWord = secondWord;
        this.secondValue = secondValue;
        for (int look = 0; look < (usesNetwork ? 1 : QUICK_LOOKS); look++) {
            if (hasArrived()) {
                return;
            }
            Thread.onSpinWait();
        }
        long start = System.nanoTime();
        if (usesNetwork && peers.driveNetworkUntil(arrival)) {
            return;
        }
        while (!hasArrived()) {
            if (!spinner.spin(start)) {
                sleepUntilArrival(first, second);
            }
        }
    }

    /** Throws if a member that may still be waiting did not get its message, since nothing would send it again. */
    void awaitDeliveries() {
        while (!deliveries.isEmpty()) {
            awaitDelivery(deliveries.remove());
        }
    }

    /** Ends a collective that every member has been able to end. */
    void complete() {
        awaitDeliveries();
        if (members.isCluster()) {
            peers.onCompleted(sequence);
        }
    }

    /**
     * Ends this and all later collectives.
     *
     * @param tellAll whether any member may be waiting for this one, and not only those that follow it in the rounds
     */
    void giveUp(Throwable failure, boolean tellAll) {
        if (broken == null) {
            broken = blame(failure);
        }
        if (members.isCluster()) {
            peers.onGivenUp(broken);
        }
        abort(sequence, broken, tellAll);
        for (Delivery sent = deliveries.poll(); sent != null; sent = deliveries.poll()) {
            // The caller may change its span once the call has thrown, and a live member could take that for the data.
            if (sent.borrows && peers.loss(members.clusterRank(sent.member)) == null) {
                sent.route.awaitEnd(sent.reply);
            }
        }
    }

    /** Makes the other members' next collective fail, since this one will not come: it has closed the team, or has met a failure. */
    void leave(@Nullable Throwable failure) {
        if (broken == null) {
            broken = blame(failure);
            abort(sequence + 1, broken, false);
        }
    }

    private Absence blame(@Nullable Throwable failure) {
        return failure instanceof RankUnavailableException lost
                ? new Absence(lost.rank(), true)
                : new Absence(rank, false);
    }

    private void abort(long from, Absence absence, boolean tellAll) {
        // The cluster's rounds need no insisting: its neighbours read the roster, and a silent stranger is lost.
        boolean insist = tellAll || !members.isCluster();
        for (int distance = 1; distance < members.size(); distance = tellAll ? distance + 1 : distance * 2) {
            int member = members.after(distance);
            Aborts.send(
                    peers, members.clusterRank(member), Inboxes.abort(members.mailbox(member), from, absence), insist);
        }
    }

    private @Nullable Inboxes mappedInboxes(int member, Route route) {
        Inboxes inboxes = mapped[member];
        if (inboxes == null && route.heap() instanceof FormattedHeap theirs) {
            inboxes = new Inboxes(theirs);
            mapped[member] = inboxes;
        }
        return inboxes;
    }

    private void send(int member, Route route, ByteBuffer request, @Nullable MemorySegment rest) {
        usesNetwork = true;
        while (!deliveries.isEmpty() && deliveries.element().reply.isDone()) {
            awaitDelivery(deliveries.remove());
        }
        Reply reply = new Reply();
        route.sendPiece(Inboxes.ID, request, rest, reply);
        deliveries.add(new Delivery(member, route, reply, rest != null));
    }

    private boolean hasArrived() {
        return memory.getLongVolatile(firstWord) >= firstValue
                || (secondWord != firstWord && memory.getLongVolatile(secondWord) >= secondValue);
    }

    private void sleepUntilArrival(int first, int second) {
        int event = Inboxes.eventOf(members.mailbox(members.rank()));
        try (WaitPacer pacer = new WaitPacer()) {
            while (true) {
                int ticket = heap.events().arm(event);
                Absence absence = own.abortOf(address, sequence);
                if (absence == null && pacer.isLivenessCheckDue()) {
                    deliveries.stream().filter(sent -> sent.reply.isDone()).forEach(this::awaitDelivery);
                    absence = absenceOf(first);
                    absence = absence == null && second != first ? absenceOf(second) : absence;
                }
                // Read after the absence: a sender delivers its messages before it leaves.
                if (hasArrived()) {
                    return;
                }
                if (absence != null) {
                    // A rank that closed because it had given up has said for whose sake.
                    Absence reported = own.abortOf(address, sequence);
                    broken = reported == null ? absence : reported;
                    throw failure(broken);
                }
                pacer.sleep(peers.route(rank), event, ticket, Long.MAX_VALUE);
            }
        }
    }

    private @Nullable Absence absenceOf(int member) {
        int awaited = members.clusterRank(member);
        return members.isCluster() ? peers.findAbsence(awaited, sequence) : peers.departureOf(awaited);
    }

    private void awaitDelivery(Delivery delivery) {
        try {
            delivery.route.await(delivery.reply);
        } catch (RankUnavailableException undelivered) {
            // A lost rank waits for nothing, and is missed elsewhere if it had not played its part.
            if (peers.loss(undelivered.rank()) == null) {
                throw undelivered;
            }
        }
    }

    private RankUnavailableException failure(Absence absence) {
        String collective = members.isCluster() ? "a collective" : "a collective of its team";
        return new RankUnavailableException(
                absence.rank(),
                Outcome.NOT_APPLIED,
                peers.describe(absence) + ", so " + collective + " cannot complete");
    }
}

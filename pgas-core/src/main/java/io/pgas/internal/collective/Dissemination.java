package io.pgas.internal.collective;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Segment;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The one pattern of messages that every collective uses (Hensgen, Finkel and Manber, 1988): in round k a rank sends to the rank
 * 2^k after it and hears from the rank 2^k before. After ceil(log2 N) rounds each has heard, indirectly, from all.
 *
 * <p>Because the pattern is always the same, ranks that made different calls still get through it together. Each message carries
 * the least and the greatest signature seen, so all of them find out, throw, and can go on to the next collective.
 *
 * <p>A rank that gives up sends an abort in place of its remaining messages, so the failure reaches everybody who would wait.
 *
 * <pre>
 * message:  least signature (i64), greatest signature (i64), length (i32), then the payload if it fits an inbox,
 *           or else a pointer (i64) to it in the sender's heap; each signature has its rank in its low 10 bits
 * </pre>
 */
public final class Dissemination {
    /** What one collective sends and does with what it gets. */
    interface Exchange {
        byte[] NOTHING = {};

        /** Returns the payload for the rank {@code distance} after this one. */
        byte[] send(int distance);

        /** Takes the payload from the rank {@code distance} before this one. */
        void receive(int distance, byte[] payload);
    }

    private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final int MOST_INLINE_BYTES = Inboxes.MAX_MESSAGE_BYTES - HEADER_BYTES;
    private static final int RANK_BITS = 10;
    private static final long LOOK_AROUND_NANOS = 50_000_000;

    private record Delivery(Route route, Reply reply) {}

    private final FormattedHeap heap;
    private final SegmentAllocator segments;
    private final GlobalMemory memory;
    private final Peers peers;
    private final Inboxes inboxes;
    private final int rank;
    private final int size;
    private final Spinner spinner = new Spinner();

    /** Also hands the fields below from one calling thread to the next. */
    private final AtomicBoolean busy = new AtomicBoolean();

    private final List<Delivery> deliveries = new ArrayList<>();

    /** Large payloads. Once the next collective has completed, their readers are known to be done. */
    private final List<Segment> lent = new ArrayList<>();

    private long sequence;
    private long leastSignature;
    private long greatestSignature;
    private @Nullable Absence broken;

    public Dissemination(FormattedHeap heap, SegmentAllocator segments, GlobalMemory memory, Peers peers) {
        this.heap = heap;
        this.segments = segments;
        this.memory = memory;
        this.peers = peers;
        this.inboxes = new Inboxes(heap);
        this.rank = heap.rank();
        this.size = heap.header().clusterSize();
    }

    Peers peers() {
        return peers;
    }

    int rank() {
        return rank;
    }

    int size() {
        return size;
    }

    /** Runs all the rounds. If the ranks' signatures differ, {@code exchange} may have been cut short, and this throws. */
    void run(Signature signature, Exchange exchange) {
        if (!busy.compareAndSet(false, true)) {
            throw new IllegalStateException("another thread of rank " + rank
                    + " is in a collective; make them one at a time, in the same order");
        }
        try {
            peers.route(rank);
            if (broken != null) {
                throw failure(broken);
            }
            sequence++;
            leastSignature = signature.bits() << RANK_BITS | rank;
            greatestSignature = leastSignature;
            runRounds(exchange);
            if (!allAgree()) {
                long other = greatestSignature >>> RANK_BITS == signature.bits() ? leastSignature : greatestSignature;
                throw signature.disagreement(rank, (int) other & ((1 << RANK_BITS) - 1), other >>> RANK_BITS);
            }
        } finally {
            busy.set(false);
        }
    }

    private boolean allAgree() {
        return leastSignature >>> RANK_BITS == greatestSignature >>> RANK_BITS;
    }

    private void runRounds(Exchange exchange) {
        List<Segment> lentBefore = lent.isEmpty() ? List.of() : List.copyOf(lent);
        lent.clear();
        try {
            for (int round = 0; 1 << round < size; round++) {
                send(round, allAgree() ? exchange.send(1 << round) : Exchange.NOTHING);
                receive(round, exchange);
            }
            deliveries.forEach(this::awaitDelivery);
        } catch (RuntimeException | Error failure) {
            if (broken == null) {
                broken = failure instanceof RankUnavailableException lost
                        ? new Absence(lost.rank(), true)
                        : new Absence(rank, false);
            }
            peers.onGivenUp(broken);
            abort(broken);
            throw failure;
        } finally {
            deliveries.clear();
        }
        peers.onCompleted(sequence);
        lentBefore.forEach(Segment::close);
    }

    private void send(int round, byte[] payload) {
        boolean inline = payload.length <= MOST_INLINE_BYTES;
        ByteBuffer request = Inboxes.delivery(round, sequence, HEADER_BYTES + (inline ? payload.length : Long.BYTES));
        request.putLong(leastSignature).putLong(greatestSignature).putInt(payload.length);
        if (inline) {
            request.put(payload);
        } else {
            Segment segment = segments.attach(payload.length);
            lent.add(segment);
            memory.put(segment.pointer(), MemorySegment.ofArray(payload));
            request.putLong(segment.pointer().bits());
        }
        Route route = peers.route((rank + (1 << round)) % size);
        if (route.heap() != null) {
            route.call(Inboxes.ID, request.flip());
        } else {
            Reply reply = new Reply();
            route.post(Inboxes.ID, request.flip(), reply);
            deliveries.add(new Delivery(route, reply));
        }
    }

    private void receive(int round, Exchange exchange) {
        awaitArrival(round);
        ByteBuffer message = inboxes.read(round, sequence);
        leastSignature = Math.min(leastSignature, message.getLong());
        greatestSignature = Math.max(greatestSignature, message.getLong());
        if (allAgree()) {
            byte[] payload = new byte[message.getInt()];
            if (payload.length <= MOST_INLINE_BYTES) {
                message.get(payload);
            } else {
                memory.get(new GlobalPtr(message.getLong()), MemorySegment.ofArray(payload));
            }
            exchange.receive(1 << round, payload);
        }
    }

    private void awaitArrival(int round) {
        long start = System.nanoTime();
        long lookedAround = start;
        boolean interrupted = false;
        try {
            while (!inboxes.hasArrived(round, sequence)) {
                if (spinner.spin(start)) {
                    continue;
                }
                interrupted |= Thread.interrupted();
                int ticket = heap.events().arm(Inboxes.EVENT);
                Absence absence = inboxes.abortOf(sequence);
                if (absence == null && System.nanoTime() - lookedAround >= LOOK_AROUND_NANOS) {
                    lookedAround = System.nanoTime();
                    deliveries.stream().filter(sent -> sent.reply.isDone()).forEach(this::awaitDelivery);
                    absence = peers.findAbsence(Math.floorMod(rank - (1 << round), size), sequence);
                }
                // Read after the absence: a sender delivers its messages before it leaves.
                if (inboxes.hasArrived(round, sequence)) {
                    return;
                }
                if (absence != null) {
                    // A rank that closed because it had given up has said for whose sake.
                    Absence reported = inboxes.abortOf(sequence);
                    broken = reported == null ? absence : reported;
                    throw failure(broken);
                }
                try {
                    peers.route(rank).awaitEvent(Inboxes.EVENT, ticket, LOOK_AROUND_NANOS);
                } catch (InterruptedException kept) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void abort(Absence absence) {
        for (int distance = 1; distance < size; distance *= 2) {
            // A rank that has not appeared is not waited for; it finds out when this one closes.
            Route route = peers.routeIfPresent((rank + distance) % size);
            if (route != null) {
                route.post(Inboxes.ID, Inboxes.abort(sequence, absence), new Reply());
            }
        }
    }

    /** Throws if a rank that may still be waiting did not get its message, since nothing would send it again. */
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
        return new RankUnavailableException(
                absence.rank(), Outcome.NOT_APPLIED, peers.describe(absence) + ", so a collective cannot complete");
    }
}

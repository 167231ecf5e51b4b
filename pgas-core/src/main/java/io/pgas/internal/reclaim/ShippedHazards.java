package io.pgas.internal.reclaim;

import io.pgas.RankUnavailableException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Asks a rank's {@link HazardHandler}. A token is a ticket that this side draws, so a protection can be withdrawn even if the reply
 * that granted it was lost. A withdrawal that fails is repeated after the next call that succeeds.
 */
final class ShippedHazards implements Hazards {
    private final Route route;
    private final long holder;
    private final String address;
    private final AtomicLong lastTicket;

    /** The tickets under which the rank may be holding something. */
    private final AtomicLong outstanding = new AtomicLong();

    private final Queue<Long> unwithdrawn = new ConcurrentLinkedQueue<>();

    ShippedHazards(Route route, long holder, String address, AtomicLong lastTicket) {
        this.route = route;
        this.holder = holder;
        this.address = address;
        this.lastTicket = lastTicket;
    }

    @Override
    public Route route() {
        return route;
    }

    long drawTicket() {
        return lastTicket.incrementAndGet();
    }

    /** Reads a word of this rank. If it points into the same rank, that segment is then protected under {@code ticket}. */
    long readAndPublish(long word, long ticket) {
        return claim(HazardHandler.READ_AND_PUBLISH, ticket, word);
    }

    @Override
    public long publish(long segment) {
        long ticket = drawTicket();
        claim(HazardHandler.PUBLISH, ticket, segment);
        return ticket;
    }

    @Override
    public void withdraw(long ticket) {
        send(HazardHandler.WITHDRAW, ticket);
    }

    @Override
    public void retire(long segment) {
        route.call(HazardHandler.ID, HazardHandler.request(HazardHandler.RETIRE, holder, 0, segment));
        repeatWithdrawals();
    }

    /** Starts to withdraw whatever this process has left, which the rank could not tell from a silent process's. */
    void leave() {
        if (outstanding.get() > 0) {
            send(HazardHandler.WITHDRAW_ALL, 0);
        }
    }

    private long claim(byte operation, long ticket, long pointer) {
        outstanding.incrementAndGet();
        boolean mayBeHeld = false;
        try {
            ByteBuffer reply = route.call(
                    HazardHandler.ID, HazardHandler.publishRequest(operation, holder, ticket, pointer, address));
            mayBeHeld = operation == HazardHandler.PUBLISH || HazardHandler.isLocal(reply.getLong(0), pointer);
            repeatWithdrawals();
            return reply.getLong(0);
        } catch (RankUnavailableException lost) {
            mayBeHeld = lost.outcome() == RankUnavailableException.Outcome.UNKNOWN;
            if (mayBeHeld) {
                unwithdrawn.add(ticket);
            }
            throw lost;
        } finally {
            if (!mayBeHeld) {
                outstanding.decrementAndGet();
            }
        }
    }

    private void repeatWithdrawals() {
        // Counted first, since each may fail at once and come back.
        for (int left = unwithdrawn.size(); left > 0; left--) {
            Long ticket = unwithdrawn.poll();
            if (ticket != null) {
                withdraw(ticket);
            }
        }
    }

    private void send(byte withdrawal, long ticket) {
        route.post(HazardHandler.ID, HazardHandler.request(withdrawal, holder, ticket, 0), new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                outstanding.decrementAndGet();
            }

            @Override
            public void failed(RuntimeException failure) {
                unwithdrawn.add(ticket);
            }
        });
    }
}

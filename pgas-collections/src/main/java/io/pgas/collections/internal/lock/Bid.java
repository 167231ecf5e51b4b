package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.shard.Form;
import io.pgas.internal.wire.Wire;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One caller's try for a lock, and how far it has got.
 *
 * <pre>
 * claim:8 | ticket:8 | waits:4 | token:8
 * </pre>
 *
 * @param claim a random number that stands for the caller. It is granted the lock at most once.
 * @param ticket its ticket in the {@link WaitingLine}
 * @param waits whether it joins the line if it cannot have the lock
 * @param token the fencing token once the lock is granted, and 0 before; -1 if the lock is sealed
 */
public record Bid(long claim, long ticket, boolean waits, long token) {
    private static final long SEALED = -1;

    static final Form<Bid> FORM = new Form<Bid>(
                    (out, bid) -> out.putLong(bid.claim)
                            .putLong(bid.ticket)
                            .put(Form.BOOLEAN, bid.waits)
                            .putLong(bid.token),
                    in -> new Bid(Wire.getLong(in), Wire.getLong(in), Form.BOOLEAN.read(in), Wire.getLong(in)))
            .checked(bid -> bid.claim > LockRoot.NOBODY && bid.claim < LockRoot.SEALED, "the claim")
            .checked(bid -> bid.ticket >= 0, "the ticket");

    /** Returns a first try. */
    public static Bid of(long claim, boolean waits) {
        return new Bid(claim, WaitingLine.NO_TICKET, waits, 0);
    }

    static long newClaim() {
        return ThreadLocalRandom.current().nextLong(1, LockRoot.SEALED);
    }

    public boolean isGranted() {
        return token != 0 && !isSealed();
    }

    boolean isSealed() {
        return token == SEALED;
    }

    Bid sealed() {
        return granted(SEALED);
    }

    boolean isInLine() {
        return ticket != WaitingLine.NO_TICKET;
    }

    Bid inLine(long newTicket) {
        return new Bid(claim, newTicket, waits, 0);
    }

    Bid granted(long newToken) {
        return new Bid(claim, WaitingLine.NO_TICKET, waits, newToken);
    }
}

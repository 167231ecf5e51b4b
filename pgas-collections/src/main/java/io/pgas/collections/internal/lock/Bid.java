package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.shard.Form;
import io.pgas.internal.wire.Wire;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One caller's try for a lock, and how far it has got.
 *
 * <pre>
 * claim:8 | place:4 | waits:4 | token:8
 * </pre>
 *
 * @param claim a random number that stands for the caller. It is granted the lock at most once.
 * @param place where it is in the {@link WaitingLine}
 * @param waits whether it joins the line if it cannot have the lock
 * @param token the fencing token once the lock is granted, and 0 before
 */
public record Bid(long claim, int place, boolean waits, long token) {
    static final Form<Bid> FORM = new Form<Bid>(
                    (out, bid) -> out.putLong(bid.claim)
                            .putInt(bid.place)
                            .put(Form.BOOLEAN, bid.waits)
                            .putLong(bid.token),
                    in -> new Bid(Wire.getLong(in), Wire.getInt(in), Form.BOOLEAN.read(in), Wire.getLong(in)))
            .checked(bid -> bid.claim != LockRoot.NOBODY && bid.claim >>> LockRoot.CLAIM_BITS == 0, "the claim")
            .checked(bid -> bid.place >= WaitingLine.NO_PLACE && bid.place < WaitingLine.SIZE, "the place");

    /** Returns a first try. */
    public static Bid of(long claim, boolean waits) {
        return new Bid(claim, WaitingLine.NO_PLACE, waits, 0);
    }

    static long newClaim() {
        return ThreadLocalRandom.current().nextLong(1, 1L << LockRoot.CLAIM_BITS);
    }

    public boolean isGranted() {
        return token != 0;
    }

    boolean isInLine() {
        return place != WaitingLine.NO_PLACE;
    }

    Bid at(int newPlace) {
        return new Bid(claim, newPlace, waits, 0);
    }

    Bid granted(long newToken) {
        return new Bid(claim, WaitingLine.NO_PLACE, waits, newToken);
    }
}

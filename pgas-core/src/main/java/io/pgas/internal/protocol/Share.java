package io.pgas.internal.protocol;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A part of a {@link Budget}, and the line of connections that wait for it. It admits a message of any length while it is under its
 * limit, so every legal message gets through in the end. Room goes to the first in line whose peer is not silent.
 */
final class Share {
    private final long limit;
    private final Set<Reservation> line = new LinkedHashSet<>();
    private long used;

    Share(long limit) {
        this.limit = limit;
    }

    long usedBytes() {
        return used;
    }

    /** Tells whether anybody would be admitted. */
    boolean isOpen() {
        return used < limit && line.isEmpty();
    }

    boolean admits(Reservation reservation) {
        if (used >= limit) {
            return false;
        }
        Reservation next = next();
        return next == null || next.equals(reservation);
    }

    boolean hasWaiters() {
        return !line.isEmpty();
    }

    /** Tells whether the holders keep somebody waiting who could go on. */
    boolean isBlocking() {
        return used >= limit && next() != null;
    }

    void join(Reservation reservation) {
        line.add(reservation);
    }

    void leave(Reservation reservation) {
        line.remove(reservation);
        wakeNext();
    }

    void take(int bytes) {
        used += bytes;
    }

    void giveBack(int bytes) {
        assert bytes <= used : "more is given back than was taken";
        used -= bytes;
        wakeNext();
    }

    void wakeNext() {
        Reservation next = used < limit ? next() : null;
        if (next != null) {
            next.account().wake();
        }
    }

    private @Nullable Reservation next() {
        for (Reservation reservation : line) {
            if (reservation.account().silentNanos() < Budget.STALL_NANOS) {
                return reservation;
            }
        }
        return null;
    }
}

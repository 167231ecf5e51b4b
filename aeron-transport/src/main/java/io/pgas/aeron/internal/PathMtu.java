package io.pgas.aeron.internal;

import java.util.concurrent.TimeUnit;

/**
 * Chooses the length of a link's datagrams. A path may silently drop long ones. Then the receiver keeps asking for the same long
 * gap, which is sent again each time, while it answers the short probes in between. Only NAKs are watched, so a sound path pays
 * nothing.
 *
 * <p>If the shortest datagrams are lost in that way too, something drops batches of them, so they are sent singly.
 *
 * <p>Heavy congestion looks the same. So the full length is tried again later, and less often each time that it fails.
 */
final class PathMtu {
    /** NAKs that come closer together may have queued up, and say nothing of the last resend. */
    private static final long LEAST_SPACING = TimeUnit.MILLISECONDS.toNanos(7);

    /** With the quicker NAKs before them, that is a dozen losses in a row, over about half a second. */
    private static final int MOST_REPEATS = 8;

    private static final long FIRST_RETRY = TimeUnit.SECONDS.toNanos(30);
    private static final long LONGEST_RETRY = TimeUnit.MINUTES.toNanos(16);

    private final int fullMtu;
    private int mtu;
    private long gapPosition = -1;
    private long lastCounted;
    private int repeats;
    private boolean tooLong;
    private boolean batches = true;
    private long retryDelay = FIRST_RETRY;
    private long retryAt;

    PathMtu(int fullMtu) {
        this.fullMtu = fullMtu;
        this.mtu = fullMtu;
    }

    int mtu() {
        return mtu;
    }

    boolean allowsBatches() {
        return batches;
    }

    /** Takes a NAK, given when the last status message came, and tells whether {@link #adjust} is now due. */
    boolean onNak(long position, int length, long lastReport, long now) {
        if (position != gapPosition || length <= Sizing.MIN_MTU) {
            gapPosition = position;
            lastCounted = now;
            repeats = 0;
        } else if (now - lastCounted >= LEAST_SPACING && lastReport - lastCounted > 0) {
            lastCounted = now;
            repeats++;
        }
        return losesLongDatagrams();
    }

    /** Takes a length that the kernel has found too long for the path, and tells whether {@link #adjust} is now due. */
    boolean onTooLong(int length) {
        if (length == mtu) {
            tooLong = true;
        }
        return losesLongDatagrams();
    }

    /** Changes the length if that is due, and tells whether it did. The link then needs a new stream. */
    boolean adjust(long now) {
        if (losesLongDatagrams()) {
            if (!isReduced()) {
                retryAt = now + retryDelay;
                retryDelay = Math.min(2 * retryDelay, LONGEST_RETRY);
            }
            batches = mtu > Sizing.MIN_MTU;
            mtu = Sizing.shorterMtu(mtu);
        } else if (isReduced() && now - retryAt >= 0) {
            mtu = fullMtu;
            batches = true;
        } else {
            return false;
        }
        gapPosition = -1;
        repeats = 0;
        tooLong = false;
        return true;
    }

    private boolean isReduced() {
        return mtu < fullMtu || !batches;
    }

    private boolean losesLongDatagrams() {
        return (tooLong || repeats >= MOST_REPEATS) && batches;
    }
}

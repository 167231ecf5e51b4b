package io.pgas.aeron.internal;

import java.util.concurrent.TimeUnit;

/**
 * Notices a path that silently drops long datagrams: the receiver keeps asking for the same long gap, which is sent again each
 * time, while it answers the short probes in between. It watches NAKs only, so a sound path pays nothing.
 */
final class BlackHoleDetector {
    /** NAKs that come closer together may have queued up, and say nothing of the last resend. */
    private static final long LEAST_SPACING = TimeUnit.MILLISECONDS.toNanos(7);

    /** With the quicker NAKs before them, that is a dozen losses in a row, over about half a second. */
    private static final int MOST_REPEATS = 8;

    private long gapPosition = -1;
    private long lastCounted;
    private int repeats;

    void onNak(long position, int length, long lastReport, long now) {
        if (position != gapPosition || length <= Sizing.MIN_MTU) {
            gapPosition = position;
            lastCounted = now;
            repeats = 0;
        } else if (now - lastCounted >= LEAST_SPACING && lastReport - lastCounted > 0) {
            lastCounted = now;
            repeats++;
        }
    }

    boolean hasDetected() {
        return repeats >= MOST_REPEATS;
    }
}

package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

/**
 * How many bytes of a stream may be in flight. As in TCP, the window doubles each round trip until the first congestion, shrinks
 * once for each round trip with congestion, and otherwise grows by whole datagrams, so that flows which share a link converge.
 * It grows only while it holds the sender back, and faster the longer congestion has stayed away.
 *
 * <p>A loss counts as congestion if it took several datagrams in a row, as a full queue does to a burst; if a queue is delaying the
 * stream; or if losses are frequent. So a link that loses a packet now and then, for reasons of its own, keeps its speed.
 */
final class CongestionWindow {
    private static final int FIRST_BYTES = 128 << 10;
    private static final int LEAST_DATAGRAMS = 4;
    private static final int KEPT_PERCENT = 70;
    private static final int ROUNDS_PER_STEP = 8;
    private static final long LEAST_QUEUE_DELAY = MICROSECONDS.toNanos(400);

    /** Losses are frequent if on average fewer datagrams than this lie between them. */
    private static final int FREQUENT_SPACING = 25;

    private static final int RARE_SPACING = 8 * FREQUENT_SPACING;

    private final int datagram;
    private final RoundTrips roundTrips;
    private int bytes;
    private boolean starting = true;
    private boolean wasFull;
    private int calmRounds;
    private long roundEnd;
    private long recoveryEnd;
    private long lastLossEnd;
    private double meanSpacing = RARE_SPACING;

    CongestionWindow(int datagram, RoundTrips roundTrips) {
        this.datagram = datagram;
        this.roundTrips = roundTrips;
        this.bytes = Math.max(FIRST_BYTES, LEAST_DATAGRAMS * datagram);
    }

    int bytes() {
        return bytes;
    }

    /** Notes that the sender has more to send than it may. */
    void onFull() {
        wasFull = true;
    }

    /** Takes the receiver's position and window, and how far the stream has been sent. */
    void onReport(long position, int receiverWindow, long sent) {
        long grown = bytes;
        if (position > roundEnd) {
            if (wasFull && position > recoveryEnd) {
                grown += starting ? bytes : (long) datagram * (1 + calmRounds++ / ROUNDS_PER_STEP);
            }
            wasFull = false;
            roundEnd = sent;
        }
        bytes = Math.max(LEAST_DATAGRAMS * datagram, (int) Math.min(grown, receiverWindow));
    }

    /** Takes a gap that the receiver has reported, and how far the stream has been sent. */
    void onLoss(long position, int length, long sent) {
        if (position >= lastLossEnd) {
            meanSpacing += (Math.min((position - lastLossEnd) / datagram, RARE_SPACING) - meanSpacing) / 8;
            lastLossEnd = position + length;
        }
        boolean congested = length > 2 * datagram
                || meanSpacing < FREQUENT_SPACING
                || roundTrips.queueDelay() > Math.max(LEAST_QUEUE_DELAY, roundTrips.least() / 2);
        if (congested && position >= recoveryEnd) {
            shrink();
            recoveryEnd = sent;
        }
    }

    /** Takes a gap in what was sent again. If that is long, half of the window was still too much. */
    void onResendLost(int length) {
        if (length > 2 * datagram) {
            shrink();
        }
    }

    private void shrink() {
        bytes = Math.max(LEAST_DATAGRAMS * datagram, bytes / 100 * KEPT_PERCENT);
        starting = false;
        calmRounds = 0;
    }
}

package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.driver.NetworkPublication;
import io.pgas.internal.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * One outgoing stream, as the driver sees it. It is <em>settled</em> when the receiver has reported having all of it, and
 * then costs nothing. Until then it probes, with a set-up frame or a heartbeat, at growing intervals: that finds a late
 * listener, shows the receiver a lost last datagram, and makes up for a lost status message.
 */
final class OutgoingStream {
    private static final long QUICK_PROBE = MILLISECONDS.toNanos(1);
    private static final long STALLED_PROBE = MILLISECONDS.toNanos(4);
    private static final long UNANSWERED_PROBE = MILLISECONDS.toNanos(100);
    private static final long SLOWEST_PROBE = MILLISECONDS.toNanos(250);

    /**
     * Without recent loss, a lost last datagram is left for the next one to reveal: the protocol above sends one within
     * milliseconds if anybody waits for what was lost.
     */
    private static final long LAZY_PROBE = MILLISECONDS.toNanos(3500);

    /** While a port is refused nobody is burdened by probes, and a listener is likely to be starting. */
    private static final long REFUSED_PROBE = MILLISECONDS.toNanos(16);

    private static final long STARTUP_PERIOD = SECONDS.toNanos(10);
    private static final long LOSS_MEMORY = SECONDS.toNanos(5);

    private final NetworkPublication publication;
    private final SendSocket socket;
    private long offeredPosition;
    private long sentPosition;
    private long reportedPosition = -1;
    private long lastReport;
    private long lastSent;
    private long lossyUntil;
    private long probeInterval = STALLED_PROBE;
    private long nextProbe;

    /** Set by the stream's link. */
    Transport.Supervisor supervisor = (_, _) -> {};

    /** Set by the stream's link. */
    @Nullable
    PathMtu path;

    /** Whether this is in the send side's list of streams with new frames. */
    boolean queued;

    /** Whether this is in the send side's list of unsettled streams. */
    boolean watched;

    OutgoingStream(NetworkPublication publication, SendSocket socket, long now) {
        this.publication = publication;
        this.socket = socket;
        lastReport = now;
        lastSent = now;
        lossyUntil = now;
        nextProbe = now;
    }

    SendSocket socket() {
        return socket;
    }

    long nextProbe() {
        return nextProbe;
    }

    /** After a socket error the layers above send nothing until a probe is answered, so a lazy one must not wait. */
    boolean isProbeDue(long now) {
        return now - nextProbe >= 0 || (probeInterval == LAZY_PROBE && socket.failure() != null);
    }

    boolean settled() {
        return reportedPosition >= offeredPosition;
    }

    boolean hasUnsent() {
        return sentPosition < offeredPosition;
    }

    /** Returns whether frames are held up, but not for so long that the receiver seems gone. */
    boolean justStalled() {
        return hasUnsent() && probeInterval <= STALLED_PROBE;
    }

    void onOffered(long position) {
        offeredPosition = position;
    }

    /** Sends what the window and the socket take, and returns whether that was anything. */
    boolean flush(long now) {
        long start = sentPosition;
        boolean open = true;
        while (open && hasUnsent()) {
            open = send(now);
        }
        boolean progressed = sentPosition != start;
        if (progressed) {
            lastSent = now;
        }
        if (progressed || !watched || probeInterval == LAZY_PROBE) {
            probeAfter(firstProbe(now), now);
        }
        return progressed;
    }

    /** Returns whether the publisher has more room than before. */
    boolean reclaim() {
        return DriverInternals.raiseLimit(publication);
    }

    void probe(long now) {
        DriverInternals.backdateTimers(publication, now - SECONDS.toNanos(1));
        if (send(now)) {
            flush(now);
            return;
        }
        boolean starting = socket.refused() && now - lastReport < STARTUP_PERIOD;
        probeAfter(Math.min(2 * probeInterval, starting ? REFUSED_PROBE : SLOWEST_PROBE), now);
    }

    /** Sends a heartbeat if nothing else is going out, and starts probing if the last ones went unanswered. */
    void keepAlive(long now) {
        if (!watched && now - lastSent > LAZY_PROBE) {
            send(now);
        }
        if (unanswered(now) || socket.failure() != null) {
            reportedPosition = -1;
        }
    }

    void onReport(long position, long now) {
        reportedPosition = Math.max(reportedPosition, position);
        lastReport = now;
        reclaim(); // A little at a time, where a link that had run out of room would stall for half a term's cleaning.
    }

    /** The receiver has no image of this stream: it restarted, or the image timed out. */
    void onSetupWanted(long now) {
        reportedPosition = -1;
        probeInterval = QUICK_PROBE;
        nextProbe = now;
    }

    /** Returns whether the link should now change the length of its datagrams. */
    boolean onNak(long position, int length, long now) {
        lossyUntil = now + LOSS_MEMORY;
        send(now); // Also ends the last retransmission, during which a NAK for the same range is ignored.
        probeAfter(QUICK_PROBE, now);
        return path != null && path.onNak(position, length, lastReport, now);
    }

    private boolean unanswered(long now) {
        return now - lastReport > 2 * EmbeddedDriver.REPORT_PERIOD;
    }

    private long firstProbe(long now) {
        if (lossyUntil - now > 0) {
            return QUICK_PROBE;
        }
        if (hasUnsent() || socket.failure() != null) {
            return STALLED_PROBE;
        }
        return unanswered(now) ? UNANSWERED_PROBE : LAZY_PROBE;
    }

    private void probeAfter(long interval, long now) {
        probeInterval = interval;
        nextProbe = now + interval;
    }

    private boolean send(long now) {
        long before = sentPosition;
        DriverInternals.send(publication, now);
        sentPosition = DriverInternals.sentPosition(publication);
        return sentPosition != before;
    }
}

package io.pgas.aeron.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.driver.CongestionControl;
import io.aeron.driver.NetworkPublication;
import io.aeron.logbuffer.FrameDescriptor;
import io.pgas.internal.transport.Transport;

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

    /** The receiver reports at least this often in bytes, so that a wide window opens in small steps and not in bursts. */
    private static final int LONGEST_REPORT_STEP = 128 << 10;

    final Transport.Supervisor supervisor;
    final RoundTrips roundTrips;

    private final CongestionWindow window;
    private final ControlFrames frames;
    private final PathMtu path;
    private final int termLength;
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

    private boolean needsSetup = true;
    private boolean pathIsTooNarrow;
    private boolean growthWasSeen;
    private boolean wasForgotten;

    /** How far the receiver reads between the reports that it sends unasked. */
    private int reportStep;

    private long askedPosition;
    private long resentEnd;
    private long resentAt;

    /** Whether this is in the send side's list of streams with new frames. */
    boolean queued;

    /** Whether this is in the send side's list of unsettled streams. */
    boolean watched;

    OutgoingStream(
            NetworkPublication publication,
            SendSocket socket,
            int termLength,
            int mtu,
            PathMtu path,
            Transport.Supervisor supervisor,
            long now) {
        this.termLength = termLength;
        this.path = path;
        socket.batch().setOffloads(path.allowsBatches());
        this.supervisor = supervisor;
        this.roundTrips = new RoundTrips(termLength);
        this.window = new CongestionWindow(mtu, roundTrips);
        this.frames = new ControlFrames(publication.sessionId(), termLength, mtu);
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
        return sentPosition < offeredPosition || !socket.batch().isEmpty();
    }

    /** Returns whether an echo is due, or frames are held up, but not for so long that the receiver seems gone. */
    boolean awaitsFeedback(long now) {
        return (hasUnsent() && probeInterval <= STALLED_PROBE) || roundTrips.isAnswerNear(now);
    }

    /** Tells, once for each cause, that the link should look for a stream with shorter datagrams or longer terms. */
    boolean needsReplacing() {
        boolean due = pathIsTooNarrow || roundTrips.needsLongerTerms() != growthWasSeen;
        pathIsTooNarrow = false;
        growthWasSeen = roundTrips.needsLongerTerms();
        return due;
    }

    /**
     * Tells whether the receiver has lost its image, and may refuse to make another. It gives terms this long only to a host from
     * which it has a stream already.
     */
    boolean cannotBeRejoined() {
        return wasForgotten && termLength > Sizing.MAX_TERM;
    }

    void onOffered(long position) {
        offeredPosition = position;
    }

    /** Sends what the window and the socket take, and returns whether that was anything. */
    boolean flush(long now) {
        long start = sentPosition;
        if (roundTrips.shouldAsk(sentPosition, now)) {
            socket.send(frames.echo(now));
        }
        while (sentPosition < offeredPosition && send(now)) {
            if (needsReports() && sentPosition - Math.max(askedPosition, reportedPosition) >= wantedReportStep()) {
                askForReport();
            }
        }
        if (socket.flush() && sentPosition < offeredPosition) {
            window.onFull();
        }
        int tooLong = socket.batch().takeTooLong();
        pathIsTooNarrow |= tooLong != 0 && path.onTooLong(tooLong);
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
        if (needsSetup) {
            socket.send(frames.setup(sentPosition));
        }
        if (send(now)) {
            flush(now);
            return;
        }
        if (reportStep != 0) {
            askForReport();
        }
        boolean starting = socket.refused() && now - lastReport < STARTUP_PERIOD;
        probeAfter(Math.min(2 * probeInterval, starting ? REFUSED_PROBE : SLOWEST_PROBE), now);
    }

    /** Sends a heartbeat if nothing else is going out, and starts probing if the last ones went unanswered. */
    void keepAlive(long now) {
        if (!watched && now - lastSent > LAZY_PROBE) {
            send(now);
            socket.flush();
        }
        if (unanswered(now) || socket.failure() != null) {
            reportedPosition = -1;
        }
    }

    /** Returns how far beyond the reported position the stream may be sent. */
    int onReport(int termId, int termOffset, int receiverWindow, long now) {
        long position = position(termId, termOffset);
        reportedPosition = Math.max(reportedPosition, position);
        lastReport = now;
        needsSetup = false;
        reportStep = Math.max(1, CongestionControl.threshold(receiverWindow));
        window.onReport(position, receiverWindow, sentPosition);
        return Math.min(receiverWindow, window.bytes());
    }

    /** The receiver has no image of this stream: it restarted, or the image timed out. */
    void onSetupWanted(long now) {
        wasForgotten |= !needsSetup;
        needsSetup = true;
        reportedPosition = -1;
        probeInterval = QUICK_PROBE;
        nextProbe = now;
    }

    /** Sends a gap again, and returns whether the link should now change the length of its datagrams. */
    boolean onNak(int termId, int termOffset, int length, long now) {
        long position = position(termId, termOffset);
        if (termOffset < 0
                || termOffset % FrameDescriptor.FRAME_ALIGNMENT != 0
                || length <= 0
                || length > termLength - termOffset
                || position < 0
                || position >= sentPosition) {
            return false;
        }
        lossyUntil = now + LOSS_MEMORY;
        boolean resends = !isBeingResent(position, length, now);
        if (resends) {
            window.onLoss(position, length, sentPosition);
            if (position < resentEnd) {
                window.onResendLost(length);
            }
            long before = socket.dataBytes();
            publication.resend(termId, termOffset, Math.min(length, window.bytes() / 2));
            resentEnd = position + socket.dataBytes() - before;
            resentAt = now;
            roundTrips.onAsking(now);
            socket.send(frames.echo(now));
            if (needsReports()) {
                askForReport();
            }
        }
        probeAfter(QUICK_PROBE, now);
        // Only a NAK that follows a whole attempt says anything of the path.
        return resends && path.onNak(position, length, lastReport, now);
    }

    /**
     * The receiver asks again for the rest of a gap whenever a part of it arrives, and on a timer. Until the echo behind the last
     * resend is back, that says nothing. A gap that ends before the last resend does is a new loss, within that.
     */
    private boolean isBeingResent(long position, int length, long now) {
        return position < resentEnd && position + length >= resentEnd && roundTrips.mayBeInFlight(resentAt, now);
    }

    private int wantedReportStep() {
        return Math.min(window.bytes() / 2, LONGEST_REPORT_STEP);
    }

    private boolean needsReports() {
        return wantedReportStep() < reportStep;
    }

    private void askForReport() {
        askedPosition = sentPosition;
        // Padding can take a stream beyond its window, and a receiver would not learn of a loss from a heartbeat there.
        long heeded = reportedPosition < 0 ? sentPosition : reportedPosition + termLength / 2;
        socket.send(frames.heartbeat(Math.min(sentPosition, heeded)));
    }

    /** Every stream starts at term 0. */
    private long position(int termId, int termOffset) {
        return (long) termId * termLength + termOffset;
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

    /** Has the driver hand the socket its next datagram, and tells whether that was data. */
    private boolean send(long now) {
        long before = socket.dataBytes();
        int advance = DriverInternals.send(publication, now);
        if (socket.dataBytes() == before) {
            return false;
        }
        sentPosition += advance;
        return true;
    }
}

package io.pgas.aeron.internal;

import io.aeron.Image;
import io.aeron.driver.CongestionControl;
import io.aeron.logbuffer.FragmentHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One incoming stream. In the place of its image's congestion control, which is the sender's job, it offers a fixed window, learns of gaps, and has each of the
 * sender's probes answered at once with a status message.
 */
final class IncomingStream implements CongestionControl {
    final Fragments fragments = new Fragments();

    private final ReceiveSide receiveSide;
    private final int sessionId;
    private final InetSocketAddress sender;
    private final int window;
    private @Nullable Image image;
    private long reportedPosition;
    private boolean isUnproven = true;
    private boolean probed = true;
    private boolean hasGap;

    IncomingStream(ReceiveSide receiveSide, int sessionId, InetSocketAddress sender, int window) {
        this.sender = sender;
        this.receiveSide = receiveSide;
        this.sessionId = sessionId;
        this.window = window;
    }

    void attach(Image newImage) {
        image = newImage;
    }

    boolean comesFrom(InetSocketAddress source) {
        return sender.equals(source);
    }

    /** Tells whether a member on that host sends this stream. */
    boolean isProvenFrom(InetAddress host) {
        return !isUnproven && sender.getAddress().equals(host);
    }

    /** Tells whether there was a gap when the driver last looked. */
    boolean hasGap() {
        return hasGap;
    }

    /** Stops counting among the {@link UnprovenStreams}, and tells whether it still did. */
    boolean markProven() {
        boolean was = isUnproven;
        isUnproven = false;
        return was;
    }

    /** Tells whether the stream has carried so little that its sender may still be shaking hands. */
    boolean mayBeInHandshake() {
        return reportedPosition < Sizing.MIN_TERM;
    }

    void onProbe() {
        probed = true;
    }

    /** Hands on every frame that is in order, and returns how many there were. */
    int drain(FragmentHandler handler) {
        Image source = image;
        int frames = 0;
        if (source != null) {
            long position;
            do {
                // A poll stops at the end of a term, where it may find nothing but padding.
                position = source.position();
                frames += source.poll(handler, Integer.MAX_VALUE);
            } while (source.position() != position);
        }
        return frames;
    }

    /** Returns whether enough was consumed for the driver to move the sender's window. */
    boolean windowShouldMove() {
        return image != null && image.position() - reportedPosition > CongestionControl.threshold(window);
    }

    @Override
    public long onTrackRebuild(
            long nowNs,
            long newConsumptionPosition,
            long lastSmPosition,
            long hwmPosition,
            long startingRebuildPosition,
            long endingRebuildPosition,
            boolean lossOccurred) {
        hasGap = endingRebuildPosition < hwmPosition;
        if (hasGap) {
            receiveSide.onGap();
        }
        boolean report = probed || windowShouldMove();
        probed = false;
        reportedPosition = report ? newConsumptionPosition : lastSmPosition;
        return CongestionControl.packOutcome(window, report);
    }

    @Override
    public int initialWindowLength() {
        return window;
    }

    @Override
    public int maxWindowLength() {
        return window;
    }

    @Override
    public boolean shouldMeasureRtt(long nowNs) {
        return false;
    }

    @Override
    public void onRttMeasurementSent(long nowNs) {}

    @Override
    public void onRttMeasurement(long nowNs, long rttNs, InetSocketAddress srcAddress) {}

    @Override
    public void close() {
        receiveSide.remove(sessionId, this);
    }
}

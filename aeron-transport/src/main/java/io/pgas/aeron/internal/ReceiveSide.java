package io.pgas.aeron.internal;

import io.aeron.Image;
import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.Header;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import io.pgas.internal.linux.UdpOffload;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/** The receiving half. It sees which stream each datagram is for, so the cost of a frame is the same with any number. */
final class ReceiveSide implements FragmentHandler {
    /** A shorter datagram is seldom one of a run, and looking for another would delay its reply by a system call. */
    private static final int RUN_DATAGRAM = 1024;

    private static final int LONGEST_RUN = 32 << 10;

    /** Even the longest datagrams share their answer if they have queued up, since sending it takes a fifth of their time. */
    private static final int SHORTEST_RUN = 2;

    /** Copying a shorter frame costs less than making a view of it. */
    private static final int LEAST_IN_PLACE = 2048;

    private final Sleeper sleeper;
    private final DriverErrors errors;
    private final RejectionFrame rejectionFrame = new RejectionFrame();
    private final NakBackoff nakBackoff = new NakBackoff();
    private final Int2ObjectHashMap<IncomingStream> streams = new Int2ObjectHashMap<>();
    private final UnprovenStreams unproven = new UnprovenStreams();
    private final byte[] frame = new byte[Sizing.MAX_MTU];
    private final MergedDatagrams merged = new MergedDatagrams();
    private Fragments fragments = new Fragments();
    private @Nullable InetSocketAddress mergedSource;
    private Transport.Receiver receiver = (_, _, _) -> {};
    private @Nullable IncomingStream filled;
    private @Nullable DataPacketDispatcher dispatcher;
    private @Nullable Socket socket;
    private @Nullable InetSocketAddress lastSource;
    private int lastSession;
    private long stamp;
    private boolean vouchedFor;
    private long refused;
    private boolean reading;
    private boolean feedbackDue;
    private boolean gapOpen;
    private int socketBuffer;
    private int port;

    ReceiveSide(Sleeper sleeper, DriverErrors errors) {
        this.errors = errors;
        this.sleeper = sleeper;
    }

    void install(MediaDriver.Context context) {
        context.receiveChannelEndpointSupplier(Socket::new)
                .unicastFeedbackDelayGenerator(nakBackoff)
                .congestControlSupplier((_, _, _, sessionId, termLength, mtu, _, source, _, _, _) -> {
                    // A window beyond the socket's buffer would only have the kernel drop datagrams. But on
                    // a path with a long delay the window lies in the network.
                    int window = termLength > Sizing.MAX_TERM
                            ? termLength / 2
                            : Math.min(termLength / 2, Math.max(socketBuffer, 2 * mtu));
                    IncomingStream stream = new IncomingStream(this, sessionId, source, window);
                    streams.put(sessionId, stream);
                    unproven.onLog(sessionId);
                    return stream;
                });
    }

    int port() {
        return port;
    }

    long refusedDatagrams() {
        return refused;
    }

    long stampOfFrame() {
        return stamp;
    }

    /** Returns where the frame came from. */
    @Nullable
    InetSocketAddress rejectFrame(Rejection reason) {
        if (socket != null && lastSource != null) {
            socket.sendTo(rejectionFrame.encode(lastSession, reason, stamp), lastSource);
        }
        return lastSource;
    }

    /** Clears up after the setup frames that the driver has turned down. */
    void forgetFailedSetups() {
        DataPacketDispatcher sessions = dispatcher;
        if (sessions != null) {
            unproven.drainFailed(
                    sessionId -> DriverInternals.forgetFailedSetup(sessions, sessionId, EmbeddedDriver.STREAM_ID));
        }
    }

    void onImage(Image image) {
        IncomingStream stream = streams.get(image.sessionId());
        if (stream != null) {
            stream.attach(image);
        }
        if (image.joinPosition() > 0) {
            DriverErrors.logger().log(Level.DEBUG, "rejoined the stream from " + image.sourceIdentity());
        }
    }

    /** Reads a datagram, or a run of long ones, and delivers their frames; returns the number of datagrams. */
    int receive(EmbeddedDriver driver, Transport.Receiver target) {
        receiver = target;
        int datagrams = 0;
        int bytes = 0;
        int length;
        do {
            reading = true;
            length = driver.readDatagram();
            reading = false;
            if (length > 0) {
                datagrams++;
                bytes += length;
                deliver();
            }
        } while (merged.hasMore()
                || (length >= RUN_DATAGRAM && (bytes < LONGEST_RUN || datagrams < SHORTEST_RUN) && !feedbackDue));
        return datagrams;
    }

    /** Returns whether a sender is, or soon will be, waiting for a status message or a NAK. */
    boolean feedbackDue() {
        return feedbackDue;
    }

    int sendFeedback(EmbeddedDriver driver, long now) {
        feedbackDue = false;
        gapOpen = false;
        return driver.sendFeedback(now);
    }

    /** Returns how long {@link #sendFeedback} can wait if nothing arrives. */
    long feedbackDelay() {
        return gapOpen ? nakBackoff.currentDelay() : Sleeper.LONGEST_SLEEP;
    }

    boolean hasGap() {
        return gapOpen;
    }

    void onGap() {
        gapOpen = true;
    }

    void remove(int sessionId, IncomingStream stream) {
        streams.remove(sessionId, stream); // A rejoined stream has a newer entry under the same id.
        stopCounting(stream);
    }

    @Override
    public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        int flags = header.flags();
        boolean isWhole = (flags & FrameDescriptor.UNFRAGMENTED) == FrameDescriptor.UNFRAGMENTED;
        int frameLength = isWhole ? length : fragments.add(buffer, offset, length, flags, frame);
        if (frameLength < 0 || frameLength > frame.length) {
            return;
        }
        stamp = header.reservedValue();
        if (!isWhole) {
            receiver.onFrame(frame, 0, frameLength);
        } else if (length < LEAST_IN_PLACE || !handOverInPlace(buffer, offset, length)) {
            buffer.getBytes(offset, frame, 0, length);
            receiver.onFrame(frame, 0, length);
        }
        vouchedFor |= receiver.vouchesForLastFrame();
    }

    private boolean handOverInPlace(DirectBuffer term, int offset, int length) {
        ByteBuffer mapping = term.byteBuffer();
        return mapping != null
                && receiver.takeInPlace(
                        mapping.slice(term.wrapAdjustment() + offset, length).order(ByteOrder.LITTLE_ENDIAN));
    }

    private void deliver() {
        IncomingStream stream = filled;
        if (stream != null) {
            filled = null;
            vouchedFor = false;
            fragments = stream.fragments;
            // Data that yields no frame lies beyond a gap, which may be new, and filling one gap may uncover the next.
            boolean isBeyondGap = stream.drain(this) == 0;
            if (isBeyondGap != stream.hasGap() || stream.windowShouldMove()) {
                feedbackDue = true;
            }
            if (vouchedFor) {
                stopCounting(stream);
            }
        }
    }

    private void stopCounting(IncomingStream stream) {
        if (stream.markProven()) {
            unproven.release();
        }
    }

    private void onProbe(int sessionId) {
        IncomingStream stream = streams.get(sessionId);
        if (stream != null) {
            stream.onProbe();
            feedbackDue = true;
        }
    }

    /** The listening socket. */
    private final class Socket extends ReceiveChannelEndpoint {
        Socket(UdpChannel channel, DataPacketDispatcher dispatcher, AtomicCounter status, MediaDriver.Context context) {
            super(channel, dispatcher, status, context);
            ReceiveSide.this.dispatcher = dispatcher;
            socket = this;
        }

        @Override
        public boolean isValidFrame(UnsafeBuffer buffer, int length) {
            boolean valid = super.isValidFrame(buffer, length);
            refused += valid ? 0 : 1;
            return valid;
        }

        @Override
        public void openDatagramChannel(AtomicCounter status) {
            super.openDatagramChannel(status);
            try {
                port = ((InetSocketAddress) receiveDatagramChannel.getLocalAddress()).getPort();
                socketBuffer = receiveDatagramChannel.getOption(StandardSocketOptions.SO_RCVBUF);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            UdpOffload.allowMergedReads(Descriptors.of(receiveDatagramChannel));
            sleeper.watch(receiveDatagramChannel, Sleeper.Traffic.DATA);
        }

        /** The driver also reads while it sends feedback, when nobody is there to take a frame. */
        @Override
        public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
            if (!reading) {
                return null;
            }
            if (merged.hasMore()) {
                merged.next(buffer);
                return mergedSource;
            }
            InetSocketAddress source = super.receive(buffer);
            if (source != null) {
                mergedSource = source;
                merged.split(buffer);
            }
            return source;
        }

        @Override
        public int onDataPacket(
                DataHeaderFlyweight header, UnsafeBuffer buffer, int length, InetSocketAddress source, int index) {
            int sessionId = header.sessionId();
            if (header.streamId() == AddressProbe.STREAM_ID) {
                sendTo(rejectionFrame.encode(sessionId, Rejection.UNKNOWN_STAMP, 0), source);
                return 0;
            }
            IncomingStream stream = streams.get(sessionId);
            if (stream != null && !stream.comesFrom(source)) {
                // Aeron would let anybody who guesses the session write into its log, between a frame's arrival and its
                // check.
                refused++;
                return 0;
            }
            lastSession = sessionId;
            lastSource = source;
            if (stream != null && stream.mayBeInHandshake()) {
                reportShortage(sessionId, source);
            } else if (stream == null) {
                refused++;
                if (!unproven.mayRequestSetup(System.nanoTime())) {
                    return 0;
                }
            }
            if (DataHeaderFlyweight.isHeartbeat(buffer, length)) {
                onProbe(sessionId);
            } else {
                filled = stream;
            }
            int taken = super.onDataPacket(header, buffer, length, source, index);
            if (taken == 0) {
                // A sender whose image timed out is back, and would otherwise be ignored until that image is freed.
                dispatcher().removeCoolDown(sessionId, header.streamId());
                return super.onDataPacket(header, buffer, length, source, index);
            }
            return taken;
        }

        @Override
        public void onSetupMessage(
                SetupFlyweight header, UnsafeBuffer buffer, int length, InetSocketAddress source, int index) {
            dispatcher().removeCoolDown(header.sessionId(), header.streamId());
            onProbe(header.sessionId());
            if (header.streamId() != EmbeddedDriver.STREAM_ID
                    || (header.termLength() > Sizing.MAX_TERM && !isMembersHost(source))
                    || !unproven.admit(header.sessionId(), !receiver.knowsMembers())) {
                refused++;
                return;
            }
            reportShortage(header.sessionId(), source);
            super.onSetupMessage(header, buffer, length, source, index);
            sleeper.dueBy(System.nanoTime()); // Only the progress thread may make the image's file.
        }

        /** Only a link that has been in use grows its terms, so a stranger gets none that long. */
        private boolean isMembersHost(InetSocketAddress source) {
            return streams.values().stream().anyMatch(stream -> stream.isProvenFrom(source.getAddress()));
        }

        /** A new peer needs a log for its stream and one for the answers, and would see the lack of either only as silence. */
        private void reportShortage(int sessionId, InetSocketAddress source) {
            if (!errors.shortage().isEmpty()) {
                sendTo(rejectionFrame.encode(sessionId, Rejection.NO_ROOM, 0), source);
            }
        }
    }
}

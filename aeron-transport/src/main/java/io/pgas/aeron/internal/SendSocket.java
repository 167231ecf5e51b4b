package io.pgas.aeron.internal;

import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.NetworkPublication;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.ErrorFlyweight;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.RttMeasurementFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import io.pgas.internal.transport.Rejection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/** The socket towards one address. It tells the send side what comes back, and keeps the errors that Aeron would swallow. */
final class SendSocket extends SendChannelEndpoint {
    private final SendSide sendSide;
    private final Sleeper sleeper;
    private @Nullable DatagramBatch batch;
    private @Nullable IOException failure;
    private long dataBytes;

    SendSocket(
            UdpChannel channel, AtomicCounter status, MediaDriver.Context context, SendSide sendSide, Sleeper sleeper) {
        super(channel, status, context);
        this.sendSide = sendSide;
        this.sleeper = sleeper;
    }

    /** Returns the latest error, unless the receiver has been heard since. */
    @Nullable
    IOException failure() {
        return failure;
    }

    boolean refused() {
        return failure instanceof PortUnreachableException;
    }

    @Override
    public void openDatagramChannel(AtomicCounter status) {
        super.openDatagramChannel(status);
        sleeper.watch(receiveDatagramChannel, Sleeper.Traffic.FEEDBACK);
    }

    @Override
    public void registerForSend(NetworkPublication publication) {
        super.registerForSend(publication);
        sendSide.add(publication, this);
    }

    @Override
    public void unregisterForSend(NetworkPublication publication) {
        super.unregisterForSend(publication);
        sendSide.remove(publication);
        batch().clear(); // Its term may be about to be unmapped.
    }

    /** Returns how many bytes of terms this has taken. */
    long dataBytes() {
        return dataBytes;
    }

    /** Sends the datagrams that it has taken, and tells whether none is left waiting for room. */
    boolean flush() {
        try {
            batch().send();
        } catch (IOException error) {
            failure = error;
        }
        return batch().isEmpty();
    }

    DatagramBatch batch() {
        if (batch == null) {
            batch = new DatagramBatch(sendDatagramChannel);
        }
        return batch;
    }

    /** Data waits in the batch until {@link #flush}. Any other frame goes at once, after it. */
    @Override
    public int send(ByteBuffer buffer) {
        if (buffer.capacity() >= Sizing.MIN_TERM) {
            int offset = buffer.position();
            int length = buffer.remaining();
            boolean taken = batch().add(buffer, offset, length) || (flush() && batch().add(buffer, offset, length));
            dataBytes += taken ? length : 0;
            return taken ? length : 0;
        }
        if (!flush()) {
            return 0;
        }
        try {
            return sendDatagramChannel.write(buffer);
        } catch (IOException error) {
            failure = error;
            return 0;
        }
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
        try {
            return (InetSocketAddress) receiveDatagramChannel.receive(buffer.clear());
        } catch (IOException error) {
            failure = error;
            return null;
        }
    }

    @Override
    public void onStatusMessage(
            StatusMessageFlyweight message,
            UnsafeBuffer buffer,
            int length,
            InetSocketAddress source,
            DriverConductorProxy conductor) {
        failure = null;
        int window = sendSide.onStatusMessage(message);
        super.onStatusMessage(message.receiverWindowLength(window), buffer, length, source, conductor);
        sendSide.reclaim(message.sessionId());
    }

    @Override
    public void onNakMessage(NakFlyweight message, UnsafeBuffer buffer, int length, InetSocketAddress source) {
        sendSide.onNak(message, source);
    }

    @Override
    public void onRttMeasurement(
            RttMeasurementFlyweight message, UnsafeBuffer buffer, int length, InetSocketAddress source) {
        sendSide.onEcho(message.sessionId(), message.echoTimestampNs());
    }

    /** Aeron itself would take the receiver for gone. */
    @Override
    public void onError(
            ErrorFlyweight message,
            UnsafeBuffer buffer,
            int length,
            InetSocketAddress source,
            DriverConductorProxy conductor) {
        Rejection reason = RejectionFrame.reasonIn(message);
        if (reason != null) {
            failure = null;
            sendSide.onRejected(message.sessionId(), reason, RejectionFrame.stampIn(message));
        }
    }

    @Override
    public void close() {
        super.close();
        sleeper.onSocketClosed();
    }
}

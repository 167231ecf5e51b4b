package io.pgas.aeron.internal;

import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.RttMeasurementFlyweight;
import io.aeron.protocol.SetupFlyweight;
import java.nio.ByteBuffer;

/** Writes the frames with which a sender asks its receiver something. Aeron's own come only every 100 ms, too seldom to wait for. */
final class ControlFrames {
    private final ByteBuffer setupBytes = ByteBuffer.allocateDirect(SetupFlyweight.HEADER_LENGTH);
    private final ByteBuffer heartbeatBytes = ByteBuffer.allocateDirect(DataHeaderFlyweight.HEADER_LENGTH);
    private final ByteBuffer echoBytes = ByteBuffer.allocateDirect(RttMeasurementFlyweight.HEADER_LENGTH);
    private final SetupFlyweight setup = new SetupFlyweight(setupBytes);
    private final DataHeaderFlyweight heartbeat = new DataHeaderFlyweight(heartbeatBytes);
    private final RttMeasurementFlyweight echo = new RttMeasurementFlyweight(echoBytes);
    private final int termLength;

    ControlFrames(int sessionId, int termLength, int mtu) {
        this.termLength = termLength;
        setup.sessionId(sessionId)
                .streamId(EmbeddedDriver.STREAM_ID)
                .termLength(termLength)
                .mtuLength(mtu);
        setup.headerType(HeaderFlyweight.HDR_TYPE_SETUP).frameLength(SetupFlyweight.HEADER_LENGTH);
        heartbeat.sessionId(sessionId).streamId(EmbeddedDriver.STREAM_ID);
        heartbeat.headerType(HeaderFlyweight.HDR_TYPE_DATA).flags(DataHeaderFlyweight.BEGIN_AND_END_FLAGS);
        echo.sessionId(sessionId).streamId(EmbeddedDriver.STREAM_ID);
        echo.headerType(HeaderFlyweight.HDR_TYPE_RTTM)
                .flags(RttMeasurementFlyweight.REPLY_FLAG)
                .frameLength(RttMeasurementFlyweight.HEADER_LENGTH);
    }

    /** Asks the receiver to make an image that starts at a position. */
    ByteBuffer setup(long position) {
        setup.activeTermId((int) (position / termLength)).termOffset((int) (position % termLength));
        return setupBytes.clear();
    }

    /** Shows the receiver how far the stream has been sent, and asks for its position. */
    ByteBuffer heartbeat(long position) {
        heartbeat.termId((int) (position / termLength)).termOffset((int) (position % termLength));
        return heartbeatBytes.clear();
    }

    /** Asks the receiver to send a time back. */
    ByteBuffer echo(long time) {
        echo.echoTimestampNs(time);
        return echoBytes.clear();
    }
}

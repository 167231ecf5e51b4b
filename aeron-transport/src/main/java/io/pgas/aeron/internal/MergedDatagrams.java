package io.pgas.aeron.internal;

import static io.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;
import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static io.aeron.protocol.DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET;
import static io.aeron.protocol.HeaderFlyweight.HDR_TYPE_DATA;
import static io.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static io.aeron.protocol.HeaderFlyweight.TYPE_FIELD_OFFSET;

import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Splits what the kernel has merged into one read. Aeron copies a datagram into a term as one block, so it may have only frames
 * that follow each other there: a <em>run</em>. A read is usually one run, but it can also span a loss, or end with a heartbeat.
 */
final class MergedDatagrams {
    private final UnsafeBuffer read = new UnsafeBuffer(0, 0);
    private final UnsafeBuffer kept = new UnsafeBuffer(new byte[Sizing.MAX_MTU]);
    private int start;
    private int end;

    /** Takes a read that ends at the buffer's position, moves that to the end of the first run, and keeps the rest. */
    @SuppressWarnings("ReferenceEquality") // The same buffer, not equal bytes.
    void split(ByteBuffer buffer) {
        if (read.byteBuffer() != buffer) {
            read.wrap(buffer);
        }
        int length = buffer.position();
        int run = endOfRun(read, 0, length);
        if (run < length) {
            start = 0;
            end = length - run;
            kept.putBytes(0, read, run, end);
            buffer.position(run);
        }
    }

    boolean hasMore() {
        return start < end;
    }

    /** Fills a buffer with the next run, as a read would. */
    void next(ByteBuffer buffer) {
        int run = endOfRun(kept, start, end);
        kept.getBytes(start, buffer.clear(), run - start);
        start = run;
    }

    /** What makes no sense counts as one run, which Aeron refuses or the layers above do. */
    private static int endOfRun(UnsafeBuffer bytes, int first, int limit) {
        int offset = first;
        while (limit - offset >= HEADER_LENGTH) {
            int type = bytes.getShort(offset + TYPE_FIELD_OFFSET);
            int length = bytes.getInt(offset);
            boolean isData = type == HDR_TYPE_DATA && length != 0;
            if (offset > first && !((isData || type == HDR_TYPE_PAD) && follows(bytes, first, offset))) {
                return offset;
            }
            if (type == HDR_TYPE_PAD || (type == HDR_TYPE_DATA && length == 0)) {
                return offset + HEADER_LENGTH; // Of padding only the header is sent, and a heartbeat is no more.
            }
            if (length < HEADER_LENGTH || length > limit - offset) {
                return limit;
            }
            if (!isData) {
                return offset + length;
            }
            offset += BitUtil.align(length, FRAME_ALIGNMENT);
        }
        return limit;
    }

    private static boolean follows(UnsafeBuffer bytes, int first, int offset) {
        // The long is the session and the stream.
        return bytes.getLong(offset + SESSION_ID_FIELD_OFFSET) == bytes.getLong(first + SESSION_ID_FIELD_OFFSET)
                && bytes.getInt(offset + TERM_ID_FIELD_OFFSET) == bytes.getInt(first + TERM_ID_FIELD_OFFSET)
                && bytes.getInt(offset + TERM_OFFSET_FIELD_OFFSET) - bytes.getInt(first + TERM_OFFSET_FIELD_OFFSET)
                        == offset - first;
    }
}

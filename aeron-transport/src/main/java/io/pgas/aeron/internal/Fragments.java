package io.pgas.aeron.internal;

import static io.aeron.logbuffer.FrameDescriptor.BEGIN_FRAG_FLAG;
import static io.aeron.logbuffer.FrameDescriptor.END_FRAG_FLAG;
import static io.aeron.logbuffer.FrameDescriptor.FRAME_ALIGNMENT;

import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Puts together a frame that is longer than a datagram. Its fragments stay in the stream's log until the last has come, so a
 * stream needs no buffer: Aeron cleans a log only a whole term behind its reader, and a frame is at most an eighth of one. All
 * fragments but the last are equally long, and they may go on at the start of the next term. Anything else drops the frame.
 */
final class Fragments {
    private @Nullable DirectBuffer firstTerm;
    private @Nullable DirectBuffer term;
    private int firstOffset;
    private int nextOffset;
    private int fragmentLength;
    private int count;
    private int countInFirstTerm;

    /** Takes a fragment. If it ends a frame, copies all of that to {@code frame} and returns its length; else returns -1. */
    @SuppressWarnings("ReferenceEquality") // The same term, not equal bytes.
    int add(DirectBuffer buffer, int offset, int length, int flags, byte[] frame) {
        if ((flags & BEGIN_FRAG_FLAG) != 0) {
            firstTerm = buffer;
            term = buffer;
            firstOffset = offset;
            nextOffset = offset;
            fragmentLength = length;
            count = 0;
            countInFirstTerm = 0;
        } else if (buffer != term && term == firstTerm) {
            term = buffer;
            nextOffset = Sizing.FRAME_HEADER;
        }
        DirectBuffer first = firstTerm;
        boolean isLast = (flags & END_FRAG_FLAG) != 0;
        int before = count * fragmentLength;
        if (first == null
                || buffer != term
                || offset != nextOffset
                || (!isLast && (length == 0 || length != fragmentLength))
                || length > frame.length - before) {
            drop();
            return -1;
        }
        int stride = BitUtil.align(Sizing.FRAME_HEADER + fragmentLength, FRAME_ALIGNMENT);
        if (!isLast) {
            count++;
            countInFirstTerm += buffer == first ? 1 : 0;
            nextOffset += stride;
            return -1;
        }
        for (int index = 0; index < count; index++) {
            boolean early = index < countInFirstTerm;
            int source = early ? firstOffset + index * stride : offset - (count - index) * stride;
            (early ? first : buffer).getBytes(source, frame, index * fragmentLength, fragmentLength);
        }
        buffer.getBytes(offset, frame, before, length);
        drop();
        return before + length;
    }

    private void drop() {
        firstTerm = null;
    }
}

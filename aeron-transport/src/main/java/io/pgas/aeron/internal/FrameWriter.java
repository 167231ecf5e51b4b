package io.pgas.aeron.internal;

import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FrameDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** Copies frames into a publication's terms. One that is longer than a datagram becomes {@link Fragments}. */
final class FrameWriter {
    final ExclusivePublication publication;
    final OutgoingStream stream;

    private final SendSide sendSide;
    private final int mostPayload;
    private final BufferClaim claim = new BufferClaim();
    private @Nullable ByteBuffer viewed;
    private MemorySegment view = MemorySegment.NULL;

    FrameWriter(ExclusivePublication publication, OutgoingStream stream, SendSide sendSide) {
        this.publication = publication;
        this.stream = stream;
        this.sendSide = sendSide;
        this.mostPayload = publication.maxPayloadLength();
    }

    /** Tells whether a frame fits, after sending what can be sent if it does not. */
    boolean hasRoom(int length) {
        // One datagram more stands for the padding at the end of a term.
        long needed = length <= mostPayload
                ? 1
                : (Math.ceilDiv(length, mostPayload) + 1L) * (mostPayload + Sizing.FRAME_HEADER);
        if (publication.availableWindow() >= needed) {
            return true;
        }
        if (!publication.isConnected()) {
            return false;
        }
        stream.onOffered(publication.position());
        sendSide.flush(stream, System.nanoTime());
        return stream.reclaim() && publication.availableWindow() >= needed;
    }

    /** Writes a frame that goes on with {@code rest}. If this fails midway, the receiver drops the fragments so far. */
    boolean write(byte[] bytes, int offset, int length, @Nullable MemorySegment rest, int total, long stamp) {
        if (!hasRoom(total)) {
            return false;
        }
        int done = 0;
        do {
            int part = Math.min(mostPayload, total - done);
            long position = publication.tryClaim(part, claim);
            if (position == Publication.ADMIN_ACTION) {
                sendSide.onOffered(stream, publication.position()); // The padding that ends a term.
                position = hasRoom(part) ? publication.tryClaim(part, claim) : position;
            }
            if (position < 0) {
                return false;
            }
            sendSide.onOffered(stream, position);
            int fromArray = Math.clamp(length - done, 0, part);
            try {
                if (fromArray > 0) {
                    claim.buffer().putBytes(claim.offset(), bytes, offset + done, fromArray);
                }
                if (rest != null) {
                    copy(rest, Math.max(0, done - length), claim.offset() + fromArray, part - fromArray);
                }
            } catch (RuntimeException | Error failure) {
                claim.abort();
                throw failure;
            }
            int first = done == 0 ? FrameDescriptor.BEGIN_FRAG_FLAG : 0;
            done += part;
            claim.flags((byte) (first | (done == total ? FrameDescriptor.END_FRAG_FLAG : 0)));
            claim.reservedValue(stamp).commit();
        } while (done < total);
        return true;
    }

    /** Copies as a segment, because Agrona's copy would not notice the source being closed under it. */
    @SuppressWarnings("ReferenceEquality") // The same mapping, not equal bytes.
    private void copy(MemorySegment source, long start, int offset, int length) {
        MutableDirectBuffer claimed = claim.buffer();
        ByteBuffer mapping = claimed.byteBuffer();
        if (mapping != viewed) {
            view = MemorySegment.ofBuffer(mapping.duplicate().clear());
            viewed = mapping;
        }
        MemorySegment.copy(source, start, view, (long) claimed.wrapAdjustment() + offset, length);
    }
}

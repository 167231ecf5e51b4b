package io.pgas.internal.rma;

import io.pgas.RankUnavailableException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.PartialWork;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * What a bulk operation does at its target. Its {@code bytes} are numbered as if the blocks had no gaps, and the network carries
 * them in pieces of that numbering. Every piece names the whole range, so a transfer that is out of range changes nothing.
 *
 * <pre>
 * request:  kind (u8), pointer (i64), bytes (i64), block bytes (i64), stride (i64), update (u8),
 *           for PUT_SIGNAL its pointer (i64) and operand (i64),
 *           the piece's start (i64) and length (i32), and unless it is a GET, its bytes
 * result:   the piece's bytes, for GET and GET_AND_ACCUMULATE
 * </pre>
 *
 * @param update the {@link Updates} number for the elements, or for the signal
 */
record Transfer(
        int kind, long pointer, long bytes, long blockBytes, long stride, int update, long signal, long signalOperand) {
    static final int GET = 16;
    static final int PUT = 17;
    static final int PUT_SIGNAL = 18;
    static final int ACCUMULATE = 19;
    static final int GET_AND_ACCUMULATE = 20;

    /** With its headers a piece fits the datagrams of one system call, so that no short call follows each. */
    static final int PIECE_BYTES = 61 << 10;

    static final int MOST_HEADER_BYTES = 2 + 7 * Long.BYTES + Integer.BYTES;

    /** The memory that a transfer reads and the memory that it fills, with blocks {@code stride} bytes apart. */
    record Local(MemorySegment source, MemorySegment destination, long stride) {}

    /** Adjacent bytes within one block. */
    private interface Run {
        /** Takes their block, their offset in it, their offset in the piece, and their number. */
        void visit(long block, long inBlock, long inPiece, long length);
    }

    static Transfer contiguous(int kind, long pointer, long bytes, int update, long signal, long signalOperand) {
        long block = Math.max(bytes, 1);
        return new Transfer(kind, pointer, bytes, block, block, update, signal, signalOperand);
    }

    boolean sendsData() {
        return kind != GET;
    }

    boolean returnsData() {
        return kind == GET || kind == GET_AND_ACCUMULATE;
    }

    int pieceBytes(long start) {
        return (int) Math.min(PIECE_BYTES, bytes - start);
    }

    int requestBytes(long start) {
        return MOST_HEADER_BYTES + (sendsData() ? pieceBytes(start) : 0);
    }

    int resultBytes(long start) {
        return returnsData() ? pieceBytes(start) : 0;
    }

    /** Does all of it on a heap in this address space. */
    void apply(FormattedHeap heap, Local local) {
        apply(heap, local, 0, bytes);
    }

    /** Returns how this ends if its rank is lost when some pieces may have been applied. */
    RankUnavailableException failureMidway(RankUnavailableException lost) {
        return sendsData() ? PartialWork.failure(lost, "was lost in the middle of a transfer") : lost;
    }

    /** Appends the request for the piece at {@code start}, up to where its bytes begin. */
    void encodeHeader(ByteBuffer request, long start) {
        request.put((byte) kind).putLong(pointer).putLong(bytes);
        request.putLong(blockBytes).putLong(stride).put((byte) update);
        if (kind == PUT_SIGNAL) {
            request.putLong(signal).putLong(signalOperand);
        }
        request.putLong(start).putInt(pieceBytes(start));
    }

    /** Appends the request for the piece at {@code start}. */
    void encode(ByteBuffer request, Local local, long start) {
        encodeHeader(request, start);
        if (sendsData()) {
            MemorySegment piece = take(request, pieceBytes(start));
            forEachRun(
                    start,
                    piece.byteSize(),
                    (block, inBlock, inPiece, length) ->
                            MemorySegment.copy(local.source, block * local.stride + inBlock, piece, inPiece, length));
        }
    }

    /** Consumes the result of the piece at {@code start}. */
    void decodeResult(ByteBuffer reply, Local local, long start) {
        MemorySegment piece = take(reply, resultBytes(start));
        forEachRun(
                start,
                piece.byteSize(),
                (block, inBlock, inPiece, length) ->
                        MemorySegment.copy(piece, inPiece, local.destination, block * local.stride + inBlock, length));
    }

    /** Reads the rest of a piece's request, after its pointer, applies it, and appends its result. */
    static void serve(FormattedHeap heap, int kind, long pointer, ByteBuffer request, ByteBuffer reply) {
        Transfer transfer = new Transfer(
                kind,
                pointer,
                request.getLong(),
                request.getLong(),
                request.getLong(),
                Updates.check(request.get()),
                kind == PUT_SIGNAL ? request.getLong() : 0,
                kind == PUT_SIGNAL ? request.getLong() : 0);
        long start = request.getLong();
        int length = request.getInt();
        transfer.checkPiece(start, length);
        if (kind == PUT_SIGNAL) {
            MemoryHandler.checkOwner(heap, transfer.signal);
        }
        MemorySegment source = take(request, transfer.sendsData() ? length : 0);
        MemorySegment destination = take(reply, transfer.resultBytes(start));
        transfer.apply(heap, new Local(source, destination, transfer.blockBytes), start, length);
    }

    private void checkPiece(long start, int length) {
        boolean wellFormed = blockBytes > 0 && stride >= blockBytes && bytes % blockBytes == 0;
        if (!wellFormed || start < 0 || start > bytes || length != pieceBytes(start)) {
            throw new IllegalArgumentException("a piece lies outside its transfer");
        }
        if (accumulates() && (stride != blockBytes || (start | length) % Updates.bytes(update) != 0)) {
            throw new IllegalArgumentException("a piece of an accumulate has gaps or splits an element");
        }
    }

    /** Does the part at {@code start}, which is all that {@code local} holds. */
    private void apply(FormattedHeap heap, Local local, long start, long length) {
        if (kind != PUT_SIGNAL) {
            move(heap, local, start, length);
            return;
        }
        boolean last = start + length == bytes;
        try (SegmentAccess.Pin word = heap.access().pin(signal, Long.BYTES, Long.BYTES)) {
            move(heap, local, start, length);
            if (last) {
                Updates.apply(heap.memory(), update, word.address(), signalOperand);
                heap.events().advance(Words.eventOf(signal));
            }
        }
    }

    private void move(FormattedHeap heap, Local local, long start, long total) {
        Memory memory = heap.memory();
        long extent = bytes == 0 ? 0 : Math.addExact(Math.multiplyExact(bytes / blockBytes - 1, stride), blockBytes);
        try (SegmentAccess.Pin pin = heap.access().pin(pointer, extent, accumulates() ? Updates.bytes(update) : 1)) {
            if (accumulates()) {
                accumulate(memory, pin.address() + start, local, total);
                return;
            }
            forEachRun(start, total, (block, inBlock, _, length) -> {
                long address = pin.address() + block * stride + inBlock;
                long offset = block * local.stride + inBlock - start;
                if (kind == GET) {
                    memory.read(address, local.destination.asSlice(offset, length));
                } else {
                    memory.write(address, local.source.asSlice(offset, length));
                }
            });
        }
    }

    private void accumulate(Memory memory, long address, Local local, long total) {
        int elementBytes = Updates.bytes(update);
        for (long offset = 0; offset < total; offset += elementBytes) {
            long previous = Updates.apply(memory, update, address + offset, Updates.read(update, local.source, offset));
            if (kind == GET_AND_ACCUMULATE) {
                Updates.write(update, local.destination, offset, previous);
            }
        }
    }

    private boolean accumulates() {
        return kind == ACCUMULATE || kind == GET_AND_ACCUMULATE;
    }

    private void forEachRun(long start, long total, Run run) {
        long block = start / blockBytes;
        long inBlock = start % blockBytes;
        for (long done = 0; done < total; block++, inBlock = 0) {
            long length = Math.min(blockBytes - inBlock, total - done);
            run.visit(block, inBlock, done, length);
            done += length;
        }
    }

    /** Returns a buffer's next bytes, and moves past them. */
    private static MemorySegment take(ByteBuffer buffer, int length) {
        MemorySegment taken = MemorySegment.ofBuffer(buffer).asSlice(0, length);
        buffer.position(buffer.position() + length);
        return taken;
    }
}

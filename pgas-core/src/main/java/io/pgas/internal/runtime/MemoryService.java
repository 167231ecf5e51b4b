package io.pgas.internal.runtime;

import io.pgas.InvalidPointerException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Service;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Word operations and bulk copies, as shipped to a heap's owner.
 *
 * <pre>
 * word:  operation (u8, a WordOp), pointer (i64), value (i64), expected (i64)    reply: previous value (i64)
 * get:   GET (u8), pointer (i64), total length (i64), offset (i64), length (i32)  reply: the bytes
 * put:   PUT (u8), pointer (i64), total length (i64), offset (i64), the bytes     reply: empty
 * </pre>
 *
 * Every piece of a copy names the whole range, so a copy that is out of range changes nothing.
 */
final class MemoryService implements Service {
    static final int ID = 1;

    /** With its headers a piece fits the longest datagram, so that no runt follows each. */
    static final int PIECE_BYTES = 63 << 10;

    private static final int GET = 32;
    private static final int PUT = 33;
    static final int HEADER_BYTES = 1 + 3 * Long.BYTES;

    private final FormattedHeap heap;

    MemoryService(FormattedHeap heap) {
        this.heap = heap;
    }

    static ByteBuffer putWord(ByteBuffer into, int operation, long pointer, long value, long expected) {
        return putHeader(into, operation, pointer, value, expected);
    }

    /** Ships a word operation, and returns the word's previous value. */
    static long callWord(Route route, int operation, long pointer, long value, long expected) {
        try (Exchange exchange = route.exchange(HEADER_BYTES)) {
            putWord(exchange.request(), operation, pointer, value, expected);
            return exchange.call(ID).getLong();
        }
    }

    static ByteBuffer get(long pointer, long total, long offset, int length) {
        return header(Integer.BYTES, GET, pointer, total, offset).putInt(length).flip();
    }

    /** Returns the start of a piece's request, which its bytes must follow. */
    static ByteBuffer putWithoutBytes(long pointer, long total, long offset) {
        return header(0, PUT, pointer, total, offset).flip();
    }

    /** Returns the request for a piece, made in {@code spare} if that is large enough. */
    static ByteBuffer put(long pointer, MemorySegment from, long offset, int length, @Nullable ByteBuffer spare) {
        int bytes = HEADER_BYTES + length;
        ByteBuffer request = spare == null || spare.capacity() < bytes ? Wire.allocate(bytes) : spare.clear();
        putHeader(request, PUT, pointer, from.byteSize(), offset);
        MemorySegment.copy(from, ValueLayout.JAVA_BYTE, offset, request.array(), HEADER_BYTES, length);
        return request.rewind().limit(bytes);
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        return serve(request, Wire.allocate(Long.BYTES));
    }

    @Override
    public ByteBuffer serve(ByteBuffer request, ByteBuffer room) {
        int operation = request.get();
        long pointer = request.getLong();
        if (PointerLayout.rank(pointer) != heap.rank()) {
            throw new InvalidPointerException(PointerLayout.describe(pointer) + " was sent to rank " + heap.rank());
        }
        if (operation == GET || operation == PUT) {
            return copy(operation == GET, pointer, request, room);
        }
        long previous = heap.word(operation, pointer, request.getLong(), request.getLong());
        return room.putLong(previous).flip();
    }

    private ByteBuffer copy(boolean isGet, long pointer, ByteBuffer request, ByteBuffer room) {
        long total = request.getLong();
        long offset = request.getLong();
        int length = isGet ? request.getInt() : request.remaining();
        try (SegmentAccess.Pin pin = heap.access().pin(pointer, total, 1)) {
            if (length < 0 || length > PIECE_BYTES || offset < 0 || offset > total - length) {
                throw new IllegalArgumentException("a piece lies outside its copy");
            }
            if (!isGet) {
                heap.memory().write(pin.address() + offset, MemorySegment.ofBuffer(request));
                return room.flip();
            }
            ByteBuffer reply = length <= room.capacity() ? room.limit(length) : Wire.allocate(length);
            heap.memory().read(pin.address() + offset, reply.array(), 0, length);
            return reply;
        }
    }

    private static ByteBuffer header(int moreBytes, int operation, long first, long second, long third) {
        return putHeader(Wire.allocate(HEADER_BYTES + moreBytes), operation, first, second, third);
    }

    private static ByteBuffer putHeader(ByteBuffer request, int operation, long first, long second, long third) {
        return request.put((byte) operation).putLong(first).putLong(second).putLong(third);
    }
}

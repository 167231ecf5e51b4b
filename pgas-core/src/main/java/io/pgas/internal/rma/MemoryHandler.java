package io.pgas.internal.rma;

import io.pgas.InvalidPointerException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Remote memory access by message. A request holds one operation if its caller blocks, and otherwise a {@link Batch} of them. They
 * are applied in order. One with a bad pointer is refused by itself, and the rest go on.
 *
 * <pre>
 * request:  the reply's length if nothing is refused (i32), then operations: {@link Words}, pieces of a {@link Transfer},
 *           or WATCH (u8) and a pointer (i64), whose result is a ticket of the word's event count (i32) and then the word (i64)
 * reply:    for each operation, APPLIED (u8) and its result, or REFUSED (u8) and the reason (text)
 * </pre>
 */
public final class MemoryHandler implements Handler {
    public static final int ID = HandlerIds.MEMORY;

    static final int HEADER_BYTES = Integer.BYTES;
    static final int STATUS_BYTES = 1;
    static final int MOST_REPLY_BYTES = Transfer.PIECE_BYTES + (8 << 10);

    private static final int WATCH = 21;
    private static final byte APPLIED = 0;
    private static final byte REFUSED = 1;

    private final FormattedHeap heap;

    public MemoryHandler(FormattedHeap heap) {
        this.heap = heap;
    }

    /** Ships an operation of {@link Words}, and returns the word's previous value. This allocates nothing. */
    public static long callWord(Route route, int operation, long pointer, long value, long expected) {
        try (Exchange exchange = route.exchange(HEADER_BYTES + Words.MOST_REQUEST_BYTES)) {
            Words.encode(begin(exchange.request(), Long.BYTES), operation, pointer, value, expected);
            return result(exchange.call(ID)).getLong();
        }
    }

    /** Arms a word's event count and then reads the word, within the current deadline. */
    static ByteBuffer watch(Route route, long pointer) {
        ByteBuffer request = begin(Wire.allocate(HEADER_BYTES + 1 + Long.BYTES), Integer.BYTES + Long.BYTES);
        return result(route.call(ID, request.put((byte) WATCH).putLong(pointer).flip()));
    }

    /** Starts a request for one operation, which the caller appends. */
    static ByteBuffer begin(ByteBuffer request, int resultBytes) {
        return request.putInt(STATUS_BYTES + resultBytes);
    }

    /** Returns the result in the reply to one operation, or throws its refusal. */
    static ByteBuffer result(ByteBuffer reply) {
        InvalidPointerException refusal = readStatus(reply);
        if (refusal != null) {
            throw refusal;
        }
        return reply;
    }

    /** Consumes the next status of a reply, and returns the refusal if it is one. */
    static @Nullable InvalidPointerException readStatus(ByteBuffer reply) {
        return reply.get() == APPLIED ? null : new InvalidPointerException(Wire.getText(reply));
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        return serve(request, Wire.allocate(0));
    }

    @Override
    public ByteBuffer serve(ByteBuffer request, ByteBuffer room) {
        int needed = request.getInt();
        if (needed < 0 || needed > MOST_REPLY_BYTES) {
            throw new IllegalArgumentException("a batch asks for a reply of " + needed + " bytes");
        }
        ByteBuffer reply = needed <= room.capacity() ? room.limit(needed) : Wire.allocate(needed);
        int left = Batch.MOST_OPERATIONS;
        while (request.hasRemaining()) {
            if (--left < 0) {
                throw new IllegalArgumentException("a batch has over " + Batch.MOST_OPERATIONS + " operations");
            }
            int status = reply.position();
            try {
                serveNext(request, reply.put(APPLIED));
            } catch (InvalidPointerException refusal) {
                needed += Short.BYTES + Wire.MAX_TEXT_BYTES;
                reply.position(status);
                if (needed > reply.limit()) {
                    reply = Wire.allocate(2 * needed).put(reply.flip());
                }
                Wire.putText(reply.put(REFUSED), String.valueOf(refusal.getMessage()));
            }
        }
        return reply.flip();
    }

    /** Consumes the whole of an operation before it can be refused. */
    private void serveNext(ByteBuffer request, ByteBuffer reply) {
        int operation = Byte.toUnsignedInt(request.get());
        long pointer = request.getLong();
        checkOwner(heap, pointer);
        if (operation >= Transfer.GET && operation <= Transfer.GET_AND_ACCUMULATE) {
            Transfer.serve(heap, operation, pointer, request, reply);
        } else if (operation == WATCH) {
            reply.putInt(heap.events().arm(Words.eventOf(pointer)));
            reply.putLong(heap.access().word(WordOp.GET, pointer, 0, 0));
        } else {
            long previous = Words.serve(heap, operation, pointer, request);
            if (Words.resultBytes(operation) != 0) {
                reply.putLong(previous);
            }
        }
    }

    /** Refuses a request that names another rank's heap, which no caller in good order sends. */
    public static void checkOwner(FormattedHeap heap, long pointer) {
        if (PointerLayout.rank(pointer) != heap.rank()) {
            throw new IllegalArgumentException(PointerLayout.describe(pointer) + " was sent to rank " + heap.rank());
        }
    }
}

package io.pgas.internal.rma;

import io.pgas.Reduction;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.memory.EventCounts;
import java.nio.ByteBuffer;

/**
 * Operations on one word, as they are numbered, packed and applied: every {@link WordOp}, and the {@link Updates} that none does.
 *
 * <pre>
 * request:  operation and flags (u8), pointer (i64), value (i64), and for a compare-and-exchange, expected (i64)
 * result:   the previous value (i64), unless QUIET
 * </pre>
 */
final class Words {
    /** Operations below this, which therefore have no flag, are plain {@link WordOp}s. */
    static final int PLAIN = 16;

    /** Flags an operation that sends no result back. */
    static final int QUIET = 64;

    /** Flags an operation that wakes the word's waiters. */
    static final int SIGNAL = 128;

    static final int MOST_REQUEST_BYTES = 1 + 3 * Long.BYTES;

    private static final int FIRST_UPDATE = 32;
    private static final int OPERATION_BITS = 63;

    private Words() {}

    static int updating(Class<?> type, Reduction reduction) {
        int update = Updates.of(type, reduction);
        int wordOp = Updates.wordOp(update);
        return wordOp == Updates.NO_WORD_OP ? FIRST_UPDATE + update : wordOp;
    }

    static int eventOf(long pointer) {
        return EventCounts.of(pointer);
    }

    static int resultBytes(int operation) {
        return (operation & QUIET) == 0 ? Long.BYTES : 0;
    }

    /** Applies an operation and returns the word's previous value. */
    static long apply(FormattedHeap heap, int operation, long pointer, long value, long expected) {
        int bare = operation & OPERATION_BITS;
        long previous = bare < PLAIN
                ? heap.word(bare, pointer, value, expected)
                : update(heap, Updates.check(bare - FIRST_UPDATE), pointer, value);
        if ((operation & SIGNAL) != 0) {
            heap.events().advance(eventOf(pointer));
        }
        return previous;
    }

    static void encode(ByteBuffer request, int operation, long pointer, long value, long expected) {
        request.put((byte) operation).putLong(pointer).putLong(value);
        if (compares(operation)) {
            request.putLong(expected);
        }
    }

    /** Reads the rest of a request, after its pointer, and applies it. */
    static long serve(FormattedHeap heap, int operation, long pointer, ByteBuffer request) {
        long value = request.getLong();
        return apply(heap, operation, pointer, value, compares(operation) ? request.getLong() : 0);
    }

    private static long update(FormattedHeap heap, int update, long pointer, long operand) {
        int bytes = Updates.bytes(update);
        try (SegmentAccess.Pin pin = heap.access().pin(pointer, bytes, bytes)) {
            return Updates.apply(heap.memory(), update, pin.address(), operand);
        }
    }

    private static boolean compares(int operation) {
        return (operation & OPERATION_BITS & ~WordOp.INT) == WordOp.COMPARE_AND_EXCHANGE;
    }
}

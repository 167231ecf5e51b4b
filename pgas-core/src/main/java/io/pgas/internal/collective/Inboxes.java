package io.pgas.internal.collective;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where a heap receives the messages of collectives. Each round has one fixed sender, who is at most one collective ahead, so two
 * inboxes for each round, used in turn, are never overwritten unread.
 *
 * <pre>
 * heap:     0 the earliest abort: sequence (bits 11 and up), 1 if lost (bit 10), rank (bits 0 to 9)    64 inboxes, then the failure
 * inbox:    0 sequence, written last    8 length    16 message
 * failure:  0 one more than the rank whose program failed    8 length, written last    16 the cause, in UTF-8
 * request:  round (u8), sequence (i64), message; or ABORT (u8), abort (i64); or FAILURE (u8), rank (i64), cause
 * </pre>
 */
public final class Inboxes implements Handler {
    /** Word that a rank's program has failed, which ends the job. */
    public record FailureNotice(int rank, String cause) {}

    public static final int ID = HandlerIds.INBOXES;
    static final int EVENT = 0;

    private static final int ROUNDS = 10;
    private static final int INBOX_BYTES = 384;
    private static final int LENGTH = 8;
    private static final int MESSAGE = 16;
    static final int MAX_MESSAGE_BYTES = INBOX_BYTES - MESSAGE;
    private static final byte ABORT = -1;
    private static final byte FAILURE = -2;
    private static final int LOST = 1 << 10;
    private static final int SEQUENCE_SHIFT = 11;

    private final Heap heap;
    private final Memory memory;

    public Inboxes(Heap heap) {
        this.heap = heap;
        this.memory = heap.memory();
    }

    /** Starts a request, to which the caller appends the message. */
    static ByteBuffer delivery(int round, long sequence, int messageBytes) {
        return Wire.allocate(1 + Long.BYTES + messageBytes).put((byte) round).putLong(sequence);
    }

    static ByteBuffer abort(long sequence, Absence absence) {
        long abort = sequence << SEQUENCE_SHIFT | (absence.lost() ? LOST : 0) | absence.rank();
        return Wire.allocate(1 + Long.BYTES).put(ABORT).putLong(abort).flip();
    }

    /** Returns the request that leaves a notice in a heap, with as much of its cause as fits. */
    public static ByteBuffer failure(FailureNotice notice) {
        ByteBuffer request = Wire.allocate(1 + Long.BYTES + MAX_MESSAGE_BYTES);
        request.put(FAILURE).putLong(notice.rank());
        UTF_8.newEncoder().encode(CharBuffer.wrap(notice.cause()), request, true);
        return request.flip();
    }

    /** Returns the first notice that this heap was given, or null. */
    public @Nullable FailureNotice failure() {
        long inbox = inbox(ROUNDS, 0);
        if (memory.getLongVolatile(inbox + LENGTH) == 0) {
            return null;
        }
        return new FailureNotice(
                (int) memory.getLongPlain(inbox) - 1, new String(read(ROUNDS, 0).array(), UTF_8));
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        int round = request.get();
        long word = request.getLong();
        if (round == ABORT) {
            keepEarliest(word);
        } else if (round == FAILURE && word >= 0 && word < LOST && request.remaining() <= MAX_MESSAGE_BYTES) {
            long inbox = inbox(ROUNDS, 0);
            if (memory.compareAndSetLong(inbox, 0, word + 1)) {
                int length = request.remaining();
                memory.write(inbox + MESSAGE, MemorySegment.ofBuffer(request));
                memory.putLongVolatile(inbox + LENGTH, length);
            }
        } else if (round >= 0 && round < ROUNDS && request.remaining() <= MAX_MESSAGE_BYTES) {
            long inbox = inbox(round, word);
            memory.putLongPlain(inbox + LENGTH, request.remaining());
            memory.write(inbox + MESSAGE, MemorySegment.ofBuffer(request));
            memory.putLongVolatile(inbox, word);
        } else {
            throw new IllegalArgumentException("a collective's message does not fit an inbox");
        }
        heap.events().advance(EVENT);
        return Wire.allocate(0);
    }

    boolean hasArrived(int round, long sequence) {
        return memory.getLongVolatile(inbox(round, sequence)) == sequence;
    }

    ByteBuffer read(int round, long sequence) {
        long inbox = inbox(round, sequence);
        ByteBuffer message = Wire.allocate((int) memory.getLongPlain(inbox + LENGTH));
        memory.read(inbox + MESSAGE, message.array(), 0, message.capacity());
        return message;
    }

    /** Returns the rank for whose sake a peer gave up this collective or an earlier one. */
    @Nullable
    Absence abortOf(long sequence) {
        long abort = memory.getLongVolatile(HeapHeader.INBOXES);
        if (abort == 0 || abort >>> SEQUENCE_SHIFT > sequence) {
            return null;
        }
        return new Absence((int) abort & (LOST - 1), (abort & LOST) != 0);
    }

    private void keepEarliest(long abort) {
        long seen;
        do {
            seen = memory.getLongVolatile(HeapHeader.INBOXES);
        } while ((seen == 0 || abort >>> SEQUENCE_SHIFT < seen >>> SEQUENCE_SHIFT)
                && !memory.compareAndSetLong(HeapHeader.INBOXES, seen, abort));
    }

    private static long inbox(int round, long sequence) {
        return HeapHeader.INBOXES + 64 + (round * 2L + (sequence & 1)) * INBOX_BYTES;
    }
}

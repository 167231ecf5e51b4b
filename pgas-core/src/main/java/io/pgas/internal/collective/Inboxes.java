package io.pgas.internal.collective;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.InvalidPointerException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.heap.SegmentAccess.Pin;
import io.pgas.internal.memory.EventCounts;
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
 * Where a heap receives the messages of collectives. A sender that maps the heap calls these methods itself, and any other sends the
 * request that does. The whole cluster's mailbox lies in the heap's header, so that a barrier works in a full heap. A team's is a
 * segment, and what is sent to a team that has closed is dropped.
 *
 * <p>Each round has one fixed sender, who is at most one collective ahead, so two inboxes for each round, used in turn, are never
 * overwritten unread.
 *
 * <pre>
 * mailbox:  0 the earliest abort: sequence (bits 11 and up), 1 if lost (bit 10), rank (bits 0 to 9)
 *           8 the pointer to the {@link Channel}'s segment    64 inboxes; in the header, then the failure
 * inbox:    0 sequence, written last    8 message
 * failure:  0 one more than the rank whose program failed    8 length, written last    16 the cause, in UTF-8
 * request:  round (u8), mailbox (i64), sequence (i64), message
 *           ABORT (u8), mailbox (i64), abort (i64)
 *           STORE (u8), mailbox (i64), a word's value (i64), its offset in the channel (i32), the bytes' offset (i32), bytes
 *           FAILURE (u8), 0 (i64), rank (i64), cause
 * </pre>
 */
public final class Inboxes implements Handler {
    /** Word that a rank's program has failed, which ends the job. */
    public record FailureNotice(int rank, String cause) {}

    public static final int ID = HandlerIds.INBOXES;

    /** What every request starts with. */
    public static final int HEADER_BYTES = 1 + 2 * Long.BYTES;

    /** Stands in place of a pointer for the mailbox in the header. */
    static final long CLUSTER = 0;

    static final int CHANNEL = 8;
    static final int MESSAGE = 8;

    private static final int ROUNDS = 10;
    private static final int FIRST_INBOX = 64;
    private static final int INBOX_BYTES = 384;
    static final int MESSAGE_WORDS = (INBOX_BYTES - MESSAGE) / Long.BYTES;

    private static final long NOTICE = HeapHeader.INBOXES + inbox(ROUNDS, 0);
    private static final int CAUSE_LENGTH = 8;
    private static final int CAUSE = 16;
    private static final int MOST_CAUSE_BYTES = INBOX_BYTES - CAUSE;
    private static final byte ABORT = -1;
    private static final byte FAILURE = -2;
    private static final byte STORE = -3;
    private static final int LOST = 1 << 10;
    private static final int SEQUENCE_SHIFT = 11;

    private final SegmentAccess access;
    private final Memory memory;
    private final EventCounts events;

    public Inboxes(FormattedHeap heap) {
        this.access = heap.access();
        this.memory = heap.memory();
        this.events = heap.events();
    }

    /** Returns the size of a mailbox for up to so many ranks. */
    static long mailboxBytes(int ranks) {
        return inbox(Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1), 0);
    }

    /** Returns an inbox's offset in its mailbox. */
    static long inbox(int round, long sequence) {
        return FIRST_INBOX + (round * 2L + (sequence & 1)) * INBOX_BYTES;
    }

    /** Returns the event count that advances when anything arrives in a mailbox or its channel. */
    static int eventOf(long mailbox) {
        return EventCounts.of(mailbox);
    }

    static ByteBuffer delivery(long mailbox, int round, long sequence, long[] message, int words) {
        ByteBuffer request = begin((byte) round, mailbox, sequence, words * Long.BYTES);
        for (int index = 0; index < words; index++) {
            request.putLong(message[index]);
        }
        return request.flip();
    }

    /** Starts the request for a {@link #store}, with room for so many of its bytes. */
    static ByteBuffer storing(long mailbox, int word, long value, int offset, int room) {
        return begin(STORE, mailbox, value, 2 * Integer.BYTES + room)
                .putInt(word)
                .putInt(offset);
    }

    static ByteBuffer abort(long mailbox, long sequence, Absence absence) {
        long abort = sequence << SEQUENCE_SHIFT | (absence.lost() ? LOST : 0) | absence.rank();
        return begin(ABORT, mailbox, abort, 0).flip();
    }

    /** Returns the request that leaves a notice in a heap, with as much of its cause as fits. */
    public static ByteBuffer failure(FailureNotice notice) {
        ByteBuffer request = begin(FAILURE, CLUSTER, notice.rank(), MOST_CAUSE_BYTES);
        UTF_8.newEncoder().encode(CharBuffer.wrap(notice.cause()), request, true);
        return request.flip();
    }

    /** Returns the first notice that this heap was given, or null. */
    public @Nullable FailureNotice failure() {
        int length = (int) memory.getLongVolatile(NOTICE + CAUSE_LENGTH);
        if (length == 0) {
            return null;
        }
        byte[] cause = new byte[length];
        memory.read(NOTICE + CAUSE, cause, 0, length);
        return new FailureNotice((int) memory.getLongPlain(NOTICE) - 1, new String(cause, UTF_8));
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        int kind = request.get();
        long mailbox = request.getLong();
        long value = request.getLong();
        if (kind == ABORT) {
            keepEarliest(mailbox, value);
        } else if (kind == STORE) {
            int word = request.getInt();
            int offset = request.getInt();
            store(mailbox, word, value, offset, MemorySegment.ofBuffer(request), 0, request.remaining());
        } else if (kind == FAILURE && value >= 0 && value < LOST && request.remaining() <= MOST_CAUSE_BYTES) {
            if (memory.compareAndSetLong(NOTICE, 0, value + 1)) {
                memory.write(NOTICE + CAUSE, MemorySegment.ofBuffer(request));
                memory.putLongVolatile(NOTICE + CAUSE_LENGTH, request.remaining());
            }
        } else if (kind >= 0 && kind < ROUNDS && request.remaining() <= MESSAGE_WORDS * Long.BYTES) {
            long[] message = new long[request.remaining() / Long.BYTES];
            for (int index = 0; index < message.length; index++) {
                message[index] = request.getLong();
            }
            deliver(mailbox, kind, value, message, message.length);
        } else {
            throw new IllegalArgumentException("a collective's message does not fit an inbox");
        }
        return Wire.allocate(0);
    }

    /** Leaves a round's message in its inbox. */
    void deliver(long mailbox, int round, long sequence, long[] message, int words) {
        long inbox = inbox(round, sequence);
        if (mailbox == CLUSTER) {
            write(HeapHeader.INBOXES + inbox, sequence, message, words);
        } else {
            try {
                long guard = access.guard(mailbox);
                try {
                    write(
                            access.guardedAddress(mailbox, inbox + INBOX_BYTES, Long.BYTES) + inbox,
                            sequence,
                            message,
                            words);
                } finally {
                    access.release(guard);
                }
            } catch (InvalidPointerException closed) {
                // The sender hears of that by an abort.
            }
        }
        events.advance(eventOf(mailbox));
    }

    /**
     * Copies bytes to an offset of a mailbox's channel, and then sets the word at another, which counts them. Bytes that do not follow
     * the last are dropped: the piece between has failed, so its sender is about to give up.
     */
    void store(long mailbox, int word, long value, int offset, MemorySegment source, long start, int bytes) {
        if (word < 0 || word % Long.BYTES != 0 || offset < 0) {
            throw new IllegalArgumentException("a channel has no word at " + word + ", or no bytes at " + offset);
        }
        long end = Math.max((long) word + Long.BYTES, (long) offset + bytes);
        try {
            long channel = channelOf(mailbox);
            long guard = access.guard(channel);
            try {
                long address = access.guardedAddress(channel, end, Long.BYTES);
                if (bytes > 0) {
                    if (memory.getLongVolatile(address + word) != value - bytes) {
                        return;
                    }
                    memory.write(address + offset, source, start, bytes);
                }
                memory.putLongVolatile(address + word, value);
            } finally {
                access.release(guard);
            }
        } catch (InvalidPointerException closed) {
            // The sender hears of that by an abort.
        }
        events.advance(eventOf(mailbox));
    }

    /** Returns the rank for whose sake a peer gave up this collective or an earlier one, given the address of an own mailbox. */
    @Nullable
    Absence abortOf(long address, long sequence) {
        long abort = memory.getLongVolatile(address);
        if (abort == 0 || abort >>> SEQUENCE_SHIFT > sequence) {
            return null;
        }
        return new Absence((int) abort & (LOST - 1), (abort & LOST) != 0);
    }

    private void write(long inbox, long sequence, long[] message, int words) {
        for (int index = 0; index < words; index++) {
            memory.putLongPlain(inbox + MESSAGE + (long) index * Long.BYTES, message[index]);
        }
        memory.putLongVolatile(inbox, sequence);
    }

    private long channelOf(long mailbox) {
        if (mailbox == CLUSTER) {
            return memory.getLongVolatile(HeapHeader.INBOXES + CHANNEL);
        }
        long guard = access.guard(mailbox);
        try {
            return memory.getLongVolatile(access.guardedAddress(mailbox, FIRST_INBOX, Long.BYTES) + CHANNEL);
        } finally {
            access.release(guard);
        }
    }

    private void keepEarliest(long mailbox, long abort) {
        try (Pin pin = mailbox == CLUSTER ? null : access.pin(mailbox, FIRST_INBOX, Long.BYTES)) {
            long address = pin == null ? HeapHeader.INBOXES : pin.address();
            long seen;
            do {
                seen = memory.getLongVolatile(address);
            } while ((seen == 0 || abort >>> SEQUENCE_SHIFT < seen >>> SEQUENCE_SHIFT)
                    && !memory.compareAndSetLong(address, seen, abort));
        } catch (InvalidPointerException closed) {
            // Nobody waits there any more.
        }
        events.advance(eventOf(mailbox));
    }

    private static ByteBuffer begin(byte kind, long mailbox, long value, int moreBytes) {
        return Wire.allocate(HEADER_BYTES + moreBytes)
                .put(kind)
                .putLong(mailbox)
                .putLong(value);
    }
}

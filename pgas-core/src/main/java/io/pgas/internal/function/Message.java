package io.pgas.internal.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.RemoteFunctionException;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What one rank writes into its stream to another.
 *
 * <pre>
 * the payload's length (i32), 8 * function + kind (i32), from CALL on a ticket (i64), payload
 * </pre>
 *
 * @param function the {@link Callee#number}, in a definition or a call
 * @param ticket pairs an answer with its call
 */
@SuppressWarnings("ArrayRecordComponent") // The payload has one owner at a time, and is never compared.
record Message(int kind, int function, long ticket, byte[] payload) {
    /** Gives a number its name and codecs, before its first use in the stream. */
    static final int DEFINITION = 0;

    /** A call that wants no result. */
    static final int SEND = 1;

    static final int CALL = 2;
    static final int RESULT = 3;
    static final int NULL_RESULT = 4;

    /** A reason and a stack trace. */
    static final int FAILURE = 5;

    /** The ticket of a {@link #SEND}'s failure. */
    static final long NO_TICKET = 0;

    static final byte[] EMPTY = {};
    static final int SHORT_HEADER_BYTES = 2 * Integer.BYTES;
    static final int LONG_HEADER_BYTES = SHORT_HEADER_BYTES + Long.BYTES;

    private static final int KIND_BITS = 3;
    private static final int KIND_MASK = (1 << KIND_BITS) - 1;
    private static final int MOST_FAILURE_CHARS = 4096;

    static Message defining(Callee callee) {
        return new Message(DEFINITION, callee.number(), NO_TICKET, pair(callee.name(), callee.codecs()));
    }

    static Message failure(long ticket, String reason, String trace) {
        return new Message(FAILURE, 0, ticket, pair(shorten(reason), shorten(trace)));
    }

    /** Returns the length of the message that starts at the buffer's position, or a lower bound if its header is not all there. */
    static int lengthAt(ByteBuffer stream) {
        int start = stream.position();
        return stream.remaining() < SHORT_HEADER_BYTES
                ? SHORT_HEADER_BYTES
                : headerBytes(stream.getInt(start + Integer.BYTES) & KIND_MASK) + stream.getInt(start);
    }

    static Message read(ByteBuffer stream) {
        byte[] payload = new byte[stream.getInt()];
        int tag = stream.getInt();
        long ticket = (tag & KIND_MASK) >= CALL ? stream.getLong() : NO_TICKET;
        stream.get(payload);
        return new Message(tag & KIND_MASK, tag >>> KIND_BITS, ticket, payload);
    }

    void writeHeader(ByteBuffer stream) {
        stream.putInt(payload.length).putInt(function << KIND_BITS | kind);
        if (kind >= CALL) {
            stream.putLong(ticket);
        }
    }

    int length() {
        return headerBytes(kind) + payload.length;
    }

    Callee toCallee() {
        List<String> texts = texts();
        return new Callee(function, texts.getFirst(), texts.getLast());
    }

    RemoteFunctionException toException(int rank) {
        List<String> texts = texts();
        return new RemoteFunctionException(rank, texts.getFirst(), texts.getLast());
    }

    private List<String> texts() {
        ByteBuffer from = Wire.wrap(payload);
        return List.of(new String(Wire.getBytes(from), UTF_8), new String(Wire.getBytes(from), UTF_8));
    }

    private static byte[] pair(String first, String second) {
        byte[] one = first.getBytes(UTF_8);
        byte[] other = second.getBytes(UTF_8);
        return Wire.putBytes(Wire.putBytes(Wire.allocate(Wire.sizeOf(one) + Wire.sizeOf(other)), one), other)
                .array();
    }

    private static String shorten(String text) {
        return text.substring(0, Math.min(text.length(), MOST_FAILURE_CHARS));
    }

    private static int headerBytes(int kind) {
        return kind >= CALL ? LONG_HEADER_BYTES : SHORT_HEADER_BYTES;
    }
}

package io.pgas.internal.ordered;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * What callers ask of the holders of replicated shards, and the answers. Each starts with its kind (u8).
 *
 * <pre>
 * CALL    shard (u8), the latest epoch that the caller knows (i64), session (i64), sequence (i64), the last sequence whose answer the
 *         caller has (i64), handler (u8), its request; with sequence 0 it only says what the caller has
 * OPEN    shard (u8), that epoch (i64), a session to end, or 0 (i64); its RESULT is the new session (i64)
 * LOOKUP  nothing; its RESULT is, for each shard, an epoch (i64) and that epoch's primary (i32)
 * WATCH   shard (u8), 1 to subscribe or 0 to relay (u8), handler (u8), its request; its RESULT is whether others wait (u8)
 * STATUS  nothing; answered by a {@link HolderReport}
 * DRAIN   a rank (i32), which the holder proposes to empty; answered like STATUS
 * APPEND, CONSENSUS  from another holder
 *
 * RESULT      what the handler returned
 * FAILURE     what it threw
 * ELSEWHERE   refused: an epoch (i64) and its primary (i32)
 * DEPOSED     the same, but the call may take effect all the same
 * BUSY        refused for the moment
 * NO_SESSION  refused: the session has ended, or the copy that is now the primary does not know what it has done
 * </pre>
 */
public final class ShardMessages {
    public static final byte CALL = 0;
    public static final byte OPEN = 1;
    public static final byte LOOKUP = 2;
    public static final byte WATCH = 3;
    public static final byte APPEND = 4;
    public static final byte CONSENSUS = 5;
    public static final byte STATUS = 16;
    public static final byte DRAIN = 17;

    public static final byte RESULT = 0;
    public static final byte FAILURE = 1;
    public static final byte ELSEWHERE = 2;
    public static final byte DEPOSED = 3;
    public static final byte BUSY = 4;
    public static final byte NO_SESSION = 5;

    private static final int CALL_BYTES = 3 + 4 * Long.BYTES;

    /** A call, after its kind, its shard and the epoch. */
    public record Call(long session, long sequence, long answered, int handler, ByteBuffer request) {
        public static Call read(ByteBuffer from) {
            return new Call(Wire.getLong(from), Wire.getLong(from), Wire.getLong(from), Wire.getByte(from), from);
        }

        ByteBuffer encode(int shard, long epoch) {
            return Wire.allocate(CALL_BYTES + request.remaining())
                    .put(CALL)
                    .put((byte) shard)
                    .putLong(epoch)
                    .putLong(session)
                    .putLong(sequence)
                    .putLong(answered)
                    .put((byte) handler)
                    .put(CALL_BYTES, request, request.position(), request.remaining())
                    .rewind();
        }
    }

    /** Which rank leads a shard in an epoch. */
    public record Lead(long epoch, int rank) {
        public static final int BYTES = Long.BYTES + Integer.BYTES;

        static Lead read(ByteBuffer from) {
            return new Lead(Wire.getLong(from), Wire.getInt(from));
        }

        public ByteBuffer put(ByteBuffer into) {
            return into.putLong(epoch).putInt(rank);
        }

        public ByteBuffer answer(byte kind) {
            return put(Wire.allocate(1 + BYTES).put(kind)).flip();
        }
    }

    private ShardMessages() {}

    public static ByteBuffer answer(byte kind) {
        return Wire.allocate(1).put(0, kind);
    }

    /** Copies the body, leaving its position. */
    public static ByteBuffer answer(byte kind, ByteBuffer body) {
        return Wire.allocate(1 + body.remaining()).put(0, kind).put(1, body, body.position(), body.remaining());
    }

    static ByteBuffer watch(int shard, boolean subscribes, ByteBuffer condition) {
        return Wire.allocate(3 + condition.remaining())
                .put(WATCH)
                .put((byte) shard)
                .put((byte) (subscribes ? 1 : 0))
                .put(condition.duplicate())
                .flip();
    }

    static ByteBuffer open(int shard, long epoch, long ended) {
        return Wire.allocate(2 + 2 * Long.BYTES)
                .put(OPEN)
                .put((byte) shard)
                .putLong(epoch)
                .putLong(ended)
                .flip();
    }
}

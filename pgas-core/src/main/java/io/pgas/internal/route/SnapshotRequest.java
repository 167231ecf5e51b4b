package io.pgas.internal.route;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * A request to {@link HandlerIds#SNAPSHOTS}.
 *
 * <pre>
 * request:  step (u8), the snapshot's id (i64); for READ also a handler (u8) and its request
 * reply:    {@link Outcome} (u8); for a READ that is DONE, the handler's reply
 * </pre>
 */
public record SnapshotRequest(Step step, long id) {
    private static final int BYTES = 1 + Long.BYTES;

    public enum Step {
        /** Puts off all other calls, for a second at most. */
        PAUSE,
        /** Ends the pause, and keeps the shard's state as it was throughout. */
        TAKE,
        /** Keeps the snapshot from expiring, as any request does. */
        RENEW,
        READ,
        /** Ends a pause or drops a snapshot, if there is one. */
        RELEASE
    }

    public enum Outcome {
        DONE,
        /** The pause or the snapshot has expired, or was another primary's. */
        UNKNOWN,
        /** The primary has too many snapshots, or no memory for what has changed since this one. */
        NO_ROOM;

        public static Outcome read(ByteBuffer from) {
            return constant(values(), from);
        }

        public ByteBuffer reply() {
            return reply(Wire.allocate(0));
        }

        public ByteBuffer reply(ByteBuffer body) {
            return Wire.allocate(1 + body.remaining())
                    .put(code(this))
                    .put(body.duplicate())
                    .flip();
        }
    }

    /** Leaves the buffer at the handler of a READ. */
    public static SnapshotRequest read(ByteBuffer from) {
        return new SnapshotRequest(constant(Step.values(), from), Wire.getLong(from));
    }

    public static ByteBuffer encodeRead(long id, int handler, ByteBuffer request) {
        return Wire.allocate(BYTES + 1 + request.remaining())
                .put(new SnapshotRequest(Step.READ, id).encode())
                .put((byte) handler)
                .put(request.duplicate())
                .flip();
    }

    public ByteBuffer encode() {
        return Wire.allocate(BYTES).put(code(step)).putLong(id).flip();
    }

    @SuppressWarnings("EnumOrdinal") // The constants' order is part of the format.
    private static byte code(Enum<?> constant) {
        return (byte) constant.ordinal();
    }

    private static <E> E constant(E[] constants, ByteBuffer from) {
        int code = Wire.getByte(from);
        Wire.require(code < constants.length, "a snapshot's step or outcome");
        return constants[code];
    }
}

package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * What a primary tells one other copy. A request holds one of these for each of several shards.
 *
 * <pre>
 * request:  APPEND (u8), the sender's rank (i32), appends
 * append:   shard (u8), flags (u8), the fields below (i64 each), then three parts, each after its length (i32):
 *           entries, each an epoch (i64) and a body after its length (i32); the sessions; the pages
 * </pre>
 *
 * @param previous the index of the entry before those sent, and {@code previousEpoch} its epoch
 * @param committed how far the receiver may apply
 * @param keepFrom the first entry that another copy may still need
 * @param leaseStart a reading of the receiver's own clock, from which its read lease runs for {@code leaseNanos}
 * @param identity for {@link #REFILL}, the identity of the copy that may be emptied
 * @param pagesFrom where the pages start, and {@code pagesTo} where the next will; equal if there are none
 */
record Append(
        int flags,
        long epoch,
        long previous,
        long previousEpoch,
        long committed,
        long keepFrom,
        long leaseStart,
        long leaseNanos,
        long identity,
        long pagesFrom,
        long pagesTo) {
    /** Empty the copy, and start its log at {@code previous}. */
    static final int REFILL = 1;

    static final int HAS_SESSIONS = 2;

    /** The primary has stopped serving, and ends the read lease. */
    static final int REVOKE = 4;

    /** No lease is left, so the receiver's promise is void, and it should take over. */
    static final int TAKE_OVER = 8;

    /** The fields from {@code identity} on follow. They are left out of most appends. */
    private static final int HAS_REFILL_FIELDS = 16;

    /** The first part is not entries, but a piece of one {@link LongEntry}. */
    static final int PIECE = 32;

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    void write(MessageBuilder out) {
        boolean refills = has(REFILL) || pagesFrom != pagesTo;
        out.putByte(flags | (refills ? HAS_REFILL_FIELDS : 0)).putLong(epoch);
        out.putLong(previous).putLong(previousEpoch).putLong(committed).putLong(keepFrom);
        out.putLong(leaseStart).putLong(leaseNanos);
        if (refills) {
            out.putLong(identity).putLong(pagesFrom).putLong(pagesTo);
        }
    }

    static Append read(ByteBuffer in) {
        int flags = Wire.getByte(in);
        boolean refills = (flags & HAS_REFILL_FIELDS) != 0;
        return new Append(
                flags,
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                refills ? Wire.getLong(in) : 0,
                refills ? Wire.getLong(in) : 0,
                refills ? Wire.getLong(in) : 0);
    }

    /** Returns the next part of a buffer on an array, without copying it. */
    static ByteBuffer readPart(ByteBuffer in) {
        int length = Wire.getInt(in);
        Wire.require(length >= 0 && length <= in.remaining(), "a part's length");
        ByteBuffer part = Wire.wrap(in.array(), in.arrayOffset() + in.position(), length);
        in.position(in.position() + length);
        return part;
    }
}

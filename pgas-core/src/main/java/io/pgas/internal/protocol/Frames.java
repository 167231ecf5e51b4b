package io.pgas.internal.protocol;

import io.pgas.internal.cluster.Objection;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The frames that ranks exchange. Each starts with its type (u8) and the random id (i64) that the asking side chose.
 *
 * <pre>
 * HELLO     record of the caller, connection number (i64), rank wanted (i32) and its incarnation (i64),
 *           1 if the connection should exist (u8)
 * WELCOME   record of the server; if that is another incarnation than was wanted, there is no connection yet
 * REFUSE    reason (text)
 * FORGOTTEN nothing more: the server has no such connection, so the caller must make a new one
 * LOOKUP    record of the asker, rank wanted (i32)
 * FOUND     record of the rank wanted if the seed knows it, else of the seed
 * GOODBYE   nothing more: the caller has done with the connection
 * DISOWNED  record of the sender, rank (i32) and the {@link Objection} to it, to a rank of a service that came with
 *           another heap or an older copy, and to clients that look for it
 * REQUESTS, REPLIES   see {@link Stream}
 * </pre>
 *
 * The start of HELLO and LOOKUP, and all of REFUSE, stay the same in every protocol version, so a mismatch can be explained.
 */
final class Frames {
    static final byte HELLO = 1;
    static final byte WELCOME = 2;
    static final byte REFUSE = 3;
    static final byte FORGOTTEN = 4;
    static final byte LOOKUP = 5;
    static final byte FOUND = 6;
    static final byte REQUESTS = 7;
    static final byte REPLIES = 8;
    static final byte GOODBYE = 9;
    static final byte DISOWNED = 10;

    private static final int MAX_CONTROL_BYTES = 1024;

    private Frames() {}

    static byte[] hello(long id, RankRecord caller, long number, RankRecord server, boolean shouldExist) {
        return end(start(HELLO, id)
                .put(caller.encode())
                .putLong(number)
                .putInt(server.rank())
                .putLong(server.incarnation())
                .put((byte) (shouldExist ? 1 : 0)));
    }

    static byte[] welcome(long id, RankRecord server) {
        return end(start(WELCOME, id).put(server.encode()));
    }

    static byte[] refuse(long id, String reason) {
        ByteBuffer frame = start(REFUSE, id);
        Wire.putText(frame, reason);
        return end(frame);
    }

    static byte[] forgotten(long id) {
        return end(start(FORGOTTEN, id));
    }

    static byte[] goodbye(long id) {
        return end(start(GOODBYE, id));
    }

    static byte[] disowned(RankRecord sender, int rank, Objection objection) {
        return end(objection.put(start(DISOWNED, 0).put(sender.encode()).putInt(rank)));
    }

    static byte[] lookup(long id, RankRecord asker, int rank) {
        return end(start(LOOKUP, id).put(asker.encode()).putInt(rank));
    }

    static byte[] found(long id, RankRecord record) {
        return end(start(FOUND, id).put(record.encode()));
    }

    private static ByteBuffer start(byte type, long id) {
        return Wire.allocate(MAX_CONTROL_BYTES).put(type).putLong(id);
    }

    private static byte[] end(ByteBuffer frame) {
        return Arrays.copyOf(frame.array(), frame.position());
    }
}

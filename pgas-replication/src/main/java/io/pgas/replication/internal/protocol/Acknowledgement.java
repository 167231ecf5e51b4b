package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * A copy's answer to an {@link Append}.
 *
 * <pre>
 * reply:            the holder's clock (i64), its room in bytes (i64), 1 if it is leaving (u8), an acknowledgement for each append
 * acknowledgement:  verdict (u8), identity (i64), index (i64)
 * </pre>
 */
record Acknowledgement(Verdict verdict, long identity, long index) {
    enum Verdict {
        /** The copy's log is the primary's, up to the index. */
        MATCHES,
        /** The same, but it lacks the sessions. */
        LACKS_SESSIONS,
        /** The append does not continue the copy, which has applied up to the index. */
        DIFFERS,
        /** The copy knows of a later epoch. */
        DEPOSED,
        /** The copy could not store the append. */
        FAILED
    }

    private static final Verdict[] VERDICTS = Verdict.values();

    @SuppressWarnings("EnumOrdinal")
    void write(MessageBuilder out) {
        out.putByte(verdict.ordinal()).putLong(identity).putLong(index);
    }

    static Acknowledgement read(ByteBuffer in) {
        return new Acknowledgement(Wire.getConstant(in, VERDICTS), Wire.getLong(in), Wire.getLong(in));
    }
}

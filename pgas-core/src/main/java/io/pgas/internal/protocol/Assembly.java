package io.pgas.internal.protocol;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A long message that is arriving. If the Java heap cannot hold it, only its start is kept, and the stream goes on after it. */
final class Assembly {
    /** Enough to tell which call a message belongs to. */
    private static final int KEPT_START_BYTES = 64;

    final int kind;

    /** Why the body has been cut short, if it has. */
    final @Nullable OutOfMemoryError shortage;

    private final LongMessage body;
    private int missing;

    Assembly(int kind, int length, Reservation reservation) {
        ByteBuffer bytes;
        OutOfMemoryError failure = null;
        try {
            bytes = Wire.allocate(length);
        } catch (OutOfMemoryError full) {
            failure = full;
            bytes = Wire.allocate(KEPT_START_BYTES);
        }
        this.kind = kind;
        this.shortage = failure;
        this.missing = length;
        this.body = new LongMessage(bytes, reservation);
    }

    /** Takes what it lacks from the last {@code length} bytes of a buffer, and returns how many that was. */
    int fill(ByteBuffer source, int length) {
        int taken = Math.min(length, missing);
        if (taken > 0) {
            ByteBuffer target = body.resume();
            int kept = Math.min(taken, target.remaining());
            target.put(target.position(), source, source.limit() - length, kept).position(target.position() + kept);
            missing -= taken;
        }
        return taken;
    }

    int keptBytes() {
        return body.length();
    }

    boolean isComplete() {
        return missing == 0;
    }

    ByteBuffer body() {
        return body.whole();
    }

    void release() {
        body.release();
    }
}

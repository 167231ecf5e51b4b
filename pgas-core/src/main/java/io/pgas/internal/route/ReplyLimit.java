package io.pgas.internal.route;

import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * Lets an operation learn that its owner has no memory for a long reply just now. Only the operation knows how long its result is,
 * so it asks before it copies a stored value, and before it changes anything. Its request is then served again when there is room.
 *
 * <p>There is a limit only while a request is being served and the memory budget is spent. Callers that map the heap meet none.
 */
public final class ReplyLimit {
    /** A message of up to this length never waits for memory. It covers a piece of a copy, and a page of small entries. */
    public static final int SHORT_BYTES = 80 << 10;

    private static final ScopedValue<IntPredicate> HAS_ROOM = ScopedValue.newInstance();

    /** Ends an operation that has had no effect. */
    public static final class Exceeded extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final int bytes;

        private Exceeded(int bytes) {
            super(null, null, false, false);
            this.bytes = bytes;
        }

        public int bytes() {
            return bytes;
        }
    }

    private ReplyLimit() {}

    /** Tells whether there is a limit on this thread. */
    public static boolean applies() {
        return HAS_ROOM.isBound();
    }

    /** Throws {@link Exceeded} unless the reply may have so many bytes. */
    public static void check(int bytes) {
        if (bytes > SHORT_BYTES && applies() && !HAS_ROOM.get().test(bytes)) {
            throw new Exceeded(bytes);
        }
    }

    /** Serves a request whose reply may be long only if {@code hasRoom} accepts its length. */
    public static ByteBuffer within(IntPredicate hasRoom, Supplier<ByteBuffer> serving) {
        return ScopedValue.where(HAS_ROOM, hasRoom).call(serving::get);
    }
}

package io.pgas.internal.collective;

import io.pgas.Span;
import java.lang.foreign.MemorySegment;

/** The checks of a collective's arguments. They come before its first round, so that a mistake leaves the collectives working. */
final class Arguments {
    /** What one rank may pass to a collective, or get from one on spans. */
    private static final long MOST_BYTES = 1L << 30;

    private Arguments() {}

    static void checkRoot(int root, Members members) {
        if (root < 0 || root >= members.size()) {
            throw new IllegalArgumentException(
                    "the root is " + root + ", but the ranks are 0 to " + (members.size() - 1));
        }
    }

    static MemorySegment readable(Span span) {
        MemorySegment segment = span.segment();
        checkBytes(segment.byteSize());
        if (!isUsable(segment)) {
            throw new IllegalArgumentException("the data's memory is closed or confined to another thread");
        }
        return segment;
    }

    static MemorySegment writable(Span span) {
        MemorySegment segment = span.segment();
        checkBytes(segment.byteSize());
        if (segment.isReadOnly() || !isUsable(segment)) {
            throw new IllegalArgumentException(
                    "the result's memory is read-only, closed or confined to another thread");
        }
        return segment;
    }

    static void checkApart(MemorySegment first, MemorySegment second, String names) {
        if (first.asOverlappingSlice(second).isPresent()) {
            throw new IllegalArgumentException(names + " overlap; give each memory of its own");
        }
    }

    static void checkBytes(long bytes) {
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("a collective carries at most " + MOST_BYTES + " bytes for a rank, not "
                    + bytes + "; split it into several");
        }
    }

    private static boolean isUsable(MemorySegment segment) {
        return segment.scope().isAlive() && segment.isAccessibleBy(Thread.currentThread());
    }
}

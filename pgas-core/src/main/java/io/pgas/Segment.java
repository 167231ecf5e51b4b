package io.pgas;

import io.pgas.internal.heap.AttachedSegment;

/**
 * A range of this rank's heap that every rank can reach through its pointer. It stays attached until it is closed or
 * retired, or its rank is closed, whether or not this handle is kept; in a service, until its rank starts again.
 * Thread-safe.
 */
public sealed interface Segment extends AutoCloseable permits AttachedSegment {
    /** Returns the pointer to the first byte, which is 8-aligned. It stays the same after closing. */
    GlobalPtr pointer();

    /** Returns the size that was asked for. */
    long byteSize();

    /**
     * Detaches the segment, without waiting for anybody. An access that starts afterwards, on any rank, throws
     * {@link InvalidPointerException}; one under way either does the same or finishes safely. No {@link PointerGuard}
     * delays this, and an open {@link MemoryView} keeps only the memory. Closing again does nothing, nor does closing a segment that has been {@linkplain Pgas#retire
     * retired}.
     */
    @Override
    void close();
}

package io.pgas.internal.heap;

import io.pgas.GlobalPtr;
import io.pgas.Segment;

/** The owner's handle on a segment. */
public final class AttachedSegment implements Segment {
    final long bits;
    final long entry;
    final SegmentSpace.Block block;

    /** Which of its allocator's attaches made it, or 0 for a handle that is given to nobody. */
    final long number;

    /** Guarded by the allocator. */
    boolean detached;

    private final SegmentAllocator allocator;
    private final long byteSize;

    AttachedSegment(
            SegmentAllocator allocator, long bits, long byteSize, long entry, SegmentSpace.Block block, long number) {
        this.allocator = allocator;
        this.bits = bits;
        this.byteSize = byteSize;
        this.entry = entry;
        this.block = block;
        this.number = number;
    }

    /** Returns the heap that holds this segment. */
    public FormattedHeap heap() {
        return allocator.heap();
    }

    @Override
    public GlobalPtr pointer() {
        return new GlobalPtr(bits);
    }

    @Override
    public long byteSize() {
        return byteSize;
    }

    @Override
    public void close() {
        allocator.detach(this);
    }

    @Override
    public String toString() {
        return "Segment[" + pointer() + ", " + byteSize + " bytes]";
    }
}

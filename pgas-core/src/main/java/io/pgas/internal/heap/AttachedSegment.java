package io.pgas.internal.heap;

import io.pgas.GlobalPtr;
import io.pgas.Segment;
import org.jspecify.annotations.Nullable;

/** The owner's handle on a segment. */
public final class AttachedSegment implements Segment {
    final long bits;
    final long entry;
    final long address;
    final SegmentSpace.@Nullable Slab slab;
    final SlotQueue slots;

    /** What {@link SlotQueue#wraps} gave when it was attached. */
    final long wraps;

    private final SegmentAllocator allocator;
    private final long byteSize;

    AttachedSegment(
            SegmentAllocator allocator,
            long bits,
            long byteSize,
            long entry,
            long address,
            SegmentSpace.@Nullable Slab slab,
            SlotQueue slots) {
        this.allocator = allocator;
        this.bits = bits;
        this.byteSize = byteSize;
        this.entry = entry;
        this.address = address;
        this.slab = slab;
        this.slots = slots;
        this.wraps = slots.wraps();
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

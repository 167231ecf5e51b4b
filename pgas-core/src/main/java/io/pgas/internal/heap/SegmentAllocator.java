package io.pgas.internal.heap;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Attaches and detaches the owner's segments. Detaching never waits for an access: the segment dies at once, and its slot and
 * memory are reused after a scan finds no guard on it. The monitor is private to this process, so it cannot block a peer.
 */
public final class SegmentAllocator {
    private static final int SEGMENTS_PER_SCAN = 64;
    private static final long BYTES_PER_SCAN = 128 << 10;

    private final FormattedHeap heap;
    private final SegmentTable table;
    private final SegmentSpace space;
    private final SlotQueue[] slots = new SlotQueue[PointerLayout.MAX_WIDTH + 1];
    private final List<AttachedSegment> detached = new ArrayList<>();
    private final @Nullable Inheritance inheritance;

    /** For each entry whose generation has come round, the number of the latest attach that made it do so. */
    private final Map<Long, Long> wraps = new HashMap<>();

    private long attaches;
    private int segmentsSinceScan;
    private long bytesSinceScan;
    private boolean closed;

    public SegmentAllocator(FormattedHeap heap) {
        this(heap, null);
    }

    /** Allocates around what an earlier incarnation's visitors still hold, if there was one. */
    public SegmentAllocator(FormattedHeap heap, @Nullable Inheritance inheritance) {
        this.inheritance = inheritance;
        this.heap = heap;
        // The monitor is the gate: whoever holds it and finds this open may touch the heap.
        Memory memory = heap.memory().guardedBy(() -> {
            close();
            return true;
        });
        this.table = heap.table().through(memory);
        this.space = new SegmentSpace(memory, heap.header().segmentZone());
        for (int width = PointerLayout.MIN_WIDTH; width < slots.length; width++) {
            slots[width] = new SlotQueue(PointerLayout.slotCount(width));
        }
        if (inheritance != null) {
            inheritance.heldPages().forEach(held -> space.pages().exclude(held.start(), held.bytes()));
        }
    }

    public synchronized AttachedSegment attach(long bytes) {
        checkOpen();
        if (bytes < 0) {
            throw new IllegalArgumentException("a segment cannot have " + bytes + " bytes; the least is 0");
        }
        if (bytes > PointerLayout.MAX_SEGMENT_BYTES) {
            throw new OutOfGlobalMemoryException("a segment cannot have " + bytes + " bytes; the most is "
                    + PointerLayout.MAX_SEGMENT_BYTES + ", so attach several");
        }
        try {
            return allocate(bytes);
        } catch (OutOfGlobalMemoryException full) {
            reclaim();
            space.trim();
            return allocate(bytes);
        }
    }

    /** Frees the memory of an earlier incarnation's segments, once no access is left in them. */
    public synchronized void releaseInherited() {
        if (inheritance != null && !closed) {
            inheritance.release().forEach(freed -> space.pages().include(freed.start(), freed.bytes()));
        }
    }

    /** Detaches a segment that {@link RetiredSegments#take} has named, whose handle may be gone. */
    public synchronized void detachRetired(long pointer) {
        checkOpen();
        long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
        long bytes = table.lastLength(entry);
        table.withdraw(entry);
        freeLater(new AttachedSegment(this, pointer, bytes, entry, space.blockAt(table.base(entry), bytes), 0));
    }

    /** Keeps the pointer to an earlier incarnation's segment from naming another. Call it before the first attach. */
    public synchronized void withhold(long pointer) {
        checkOpen();
        // A hazard may be unwritten or made up, and no entry is also what every slot that is yet to be added has.
        long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
        if (inheritance != null && entry != 0) {
            inheritance.withhold(entry);
        }
    }

    /** Makes later detaching do nothing, because the heap is about to be unmapped. */
    public synchronized void close() {
        closed = true;
    }

    FormattedHeap heap() {
        return heap;
    }

    synchronized void detach(AttachedSegment segment) {
        if (segment.detached || closed) {
            return;
        }
        segment.detached = true;
        int generation = PointerLayout.generation(segment.bits);
        if (!hasWrappedSince(segment) && table.withdrawUnlessRetired(segment.entry, generation, segment.byteSize())) {
            freeLater(segment);
        }
    }

    /** A retired segment's handle is not told of its detach, and may be kept until its pointer names another. */
    private boolean hasWrappedSince(AttachedSegment segment) {
        return !wraps.isEmpty() && wraps.getOrDefault(segment.entry, 0L) > segment.number;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("rank " + heap.rank() + " has closed; join again to go on");
        }
    }

    private void freeLater(AttachedSegment segment) {
        detached.add(segment);
        bytesSinceScan += segment.block.bytes();
        if (++segmentsSinceScan >= SEGMENTS_PER_SCAN || bytesSinceScan >= BYTES_PER_SCAN) {
            reclaim();
        }
    }

    private AttachedSegment allocate(long bytes) {
        int width = PointerLayout.widthFor(bytes);
        SegmentSpace.Block block = space.allocate(bytes);
        long slot;
        try {
            slot = takeSlot(width);
        } catch (OutOfGlobalMemoryException full) {
            space.free(block);
            throw full;
        }
        long entry = table.find(width, slot);
        int generation = table.publish(entry, block.address(), bytes);
        attaches++;
        if (generation == 0) {
            wraps.put(entry, attaches);
        }
        return new AttachedSegment(
                this, PointerLayout.encode(heap.rank(), width, generation, slot), bytes, entry, block, attaches);
    }

    private long takeSlot(int width) {
        SlotQueue queue = slots[width];
        while (inheritance != null
                && queue.prefersUnused()
                && inheritance.holds(table.find(width, queue.peekUnused()))) {
            queue.takeUnused();
        }
        if (queue.prefersUnused()) {
            try {
                table.findOrAdd(width, queue.peekUnused());
                return queue.takeUnused();
            } catch (OutOfGlobalMemoryException full) {
                if (!queue.hasFreed()) {
                    throw full;
                }
            }
        }
        if (!queue.hasFreed()) {
            throw new OutOfGlobalMemoryException("rank " + heap.rank() + " already has the most segments of "
                    + (1L << (width - 1)) + " bytes or more that pointers can name; detach one");
        }
        return queue.takeFreed();
    }

    private void reclaim() {
        Set<Long> guarded = heap.guards().guardedEntries();
        int kept = 0;
        for (int index = 0; index < detached.size(); index++) {
            AttachedSegment segment = detached.get(index);
            if (!guarded.isEmpty() && guarded.contains(segment.entry)) {
                detached.set(kept++, segment);
            } else {
                slots[PointerLayout.width(segment.bits)].free(PointerLayout.slot(segment.bits));
                space.free(segment.block);
            }
        }
        detached.subList(kept, detached.size()).clear();
        segmentsSinceScan = 0;
        bytesSinceScan = 0;
    }
}

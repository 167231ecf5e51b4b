package io.pgas.internal.heap;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Attaches and detaches the owner's segments. Detaching never waits for an access: the segment dies at once, and its slot and
 * memory are reused after a scan finds no guard on it. The lock is private to this process, so it cannot block a peer.
 */
public final class SegmentAllocator {
    private static final int SEGMENTS_PER_SCAN = 64;
    private static final long BYTES_PER_SCAN = 128 << 10;
    private static final long LEAST_CHARGE = BYTES_PER_SCAN / SEGMENTS_PER_SCAN;

    private final BriefLock lock = new BriefLock();
    private final FormattedHeap heap;
    private final Memory memory;
    private final SegmentTable table;
    private final SegmentSpace space;
    private final SlotQueue[] slots = new SlotQueue[PointerLayout.MAX_WIDTH + 1];
    private final @Nullable OrphanedSegments orphans;

    /** The first {@link #detachedCount} wait for a scan. Those after them are left over, and harmless. */
    private AttachedSegment[] detached = new AttachedSegment[SEGMENTS_PER_SCAN];

    private int detachedCount;
    private long bytesSinceScan;
    private boolean anyGuarded;
    private boolean closed;
    private volatile @Nullable CompletableFuture<?> detachBarrier;
    private volatile @Nullable Function<Supplier<AttachedSegment>, AttachedSegment> afterMakingRoom;

    public SegmentAllocator(FormattedHeap heap) {
        this(heap, null);
    }

    /** Allocates around what an earlier incarnation's mappers still hold, if there was one. */
    public SegmentAllocator(FormattedHeap heap, @Nullable OrphanedSegments orphans) {
        this.orphans = orphans;
        this.heap = heap;
        // The lock is the gate: whoever holds it and finds this open may touch the heap.
        this.memory = heap.memory().guardedBy(() -> {
            close();
            return true;
        });
        this.table = heap.table().through(memory);
        this.space = new SegmentSpace(memory, heap.header().segmentZone());
        for (int width = PointerLayout.MIN_WIDTH; width < slots.length; width++) {
            slots[width] = new SlotQueue(PointerLayout.slotCount(width));
        }
        if (orphans != null) {
            orphans.heldPages().forEach(held -> space.pages().exclude(held.start(), held.bytes()));
        }
    }

    /** Names what repeats an attach that has failed, after taking back memory from the heap's other users. */
    public void retryWith(Function<Supplier<AttachedSegment>, AttachedSegment> afterMakingRoom) {
        this.afterMakingRoom = afterMakingRoom;
    }

    public AttachedSegment attach(long bytes) {
        try {
            return attachOnce(bytes);
        } catch (OutOfGlobalMemoryException full) {
            var retry = afterMakingRoom;
            if (retry == null || bytes > heap.limit()) {
                throw full;
            }
            return retry.apply(() -> attachOnce(bytes));
        }
    }

    private AttachedSegment attachOnce(long bytes) {
        lock.lock();
        try {
            checkOpen();
            checkSize(bytes);
            try {
                return allocate(bytes);
            } catch (OutOfGlobalMemoryException full) {
                reclaim();
                space.trim();
                return allocate(bytes);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Frees the memory of an earlier incarnation's segments, once no access is left in them. */
    public void releaseOrphans() {
        lock.lock();
        try {
            if (orphans != null && !closed) {
                orphans.release().forEach(freed -> space.pages().include(freed.start(), freed.bytes()));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Frees the detached segments that the last scan found guarded, as far as their views have since ended. */
    public void reclaimGuarded() {
        lock.lock();
        try {
            if (anyGuarded && !closed) {
                reclaim();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Detaches a segment that {@link RetiredSegments#take} has named, whose handle may be gone. */
    public void detachRetired(long pointer) {
        lock.lock();
        try {
            checkOpen();
            long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
            long bytes = table.lastLength(entry);
            table.withdraw(entry);
            long address = table.base(entry);
            SlotQueue queue = slots[PointerLayout.width(pointer)];
            SegmentSpace.Slab slab = space.slabAt(address, bytes);
            freeLater(new AttachedSegment(this, pointer, bytes, entry, address, slab, queue));
        } finally {
            lock.unlock();
        }
    }

    /** Keeps the pointer to an earlier incarnation's segment from naming another. Call it before the first attach. */
    public void withhold(long pointer) {
        lock.lock();
        try {
            checkOpen();
            // A hazard may be unwritten or made up, and no entry is also what every slot that is yet to be added has.
            long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
            if (orphans != null && entry != 0) {
                orphans.withhold(entry);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes later detaching do nothing, because the heap is about to be unmapped. */
    public void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
    }

    /** Puts off the detaching of segments that are closed before {@code barrier} completes, since peers may use them until then. */
    public void deferDetachingUntil(CompletableFuture<?> barrier) {
        detachBarrier = barrier;
    }

    FormattedHeap heap() {
        return heap;
    }

    void detach(AttachedSegment segment) {
        CompletableFuture<?> barrier = detachBarrier;
        if (barrier == null || barrier.isDone()) {
            detachNow(segment);
        } else {
            var _ = barrier.thenRun(() -> detachNow(segment));
        }
    }

    private void detachNow(AttachedSegment segment) {
        lock.lock();
        try {
            int generation = PointerLayout.generation(segment.bits);
            // A handle may be closed at any time after its segment has gone, even when its pointer names another.
            if (!closed
                    && !segment.slots.hasWrappedSince(PointerLayout.slot(segment.bits), segment.wraps)
                    && table.withdrawUnlessRetired(segment.entry, generation, segment.byteSize())) {
                freeLater(segment);
            }
        } finally {
            lock.unlock();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("rank " + heap.rank() + " has closed; join again to go on");
        }
    }

    private static void checkSize(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("a segment cannot have " + bytes + " bytes; the least is 0");
        }
        if (bytes > PointerLayout.MAX_SEGMENT_BYTES) {
            throw new OutOfGlobalMemoryException("a segment cannot have " + bytes + " bytes; the most is "
                    + PointerLayout.MAX_SEGMENT_BYTES + ", so attach several");
        }
    }

    private void freeLater(AttachedSegment segment) {
        if (detachedCount == detached.length) {
            detached = Arrays.copyOf(detached, 2 * detachedCount);
        }
        detached[detachedCount++] = segment;
        bytesSinceScan += Math.max(segment.byteSize(), LEAST_CHARGE);
        if (bytesSinceScan >= BYTES_PER_SCAN) {
            reclaim();
        }
    }

    private AttachedSegment allocate(long bytes) {
        int width = PointerLayout.widthFor(bytes);
        SlotQueue queue = slots[width];
        SegmentSpace.Slab slab = space.slabFor(bytes);
        long address = space.allocate(slab, bytes);
        if (!queue.isLong()) {
            try {
                putUnusedSlotFirst(width);
            } catch (OutOfGlobalMemoryException full) {
                // A slot that has not waited its turn is better than none.
                if (queue.isEmpty()) {
                    space.free(slab, address, bytes);
                    space.trim();
                    throw full;
                }
            }
        }
        long pointer = PointerLayout.nextGeneration(queue.firstPointer());
        long entry = queue.firstEntry();
        queue.dropFirst();
        int generation = PointerLayout.generation(pointer);
        if (generation == 0) {
            queue.countWrap(PointerLayout.slot(pointer));
        }
        AttachedSegment segment = new AttachedSegment(this, pointer, bytes, entry, address, slab, queue);
        // The heap is written last: a processor may hold every later load back until it knows these addresses.
        space.clear(address, bytes);
        table.publish(entry, generation, address, bytes);
        return segment;
    }

    private void putUnusedSlotFirst(int width) {
        SlotQueue queue = slots[width];
        while (orphans != null && queue.hasUnused() && orphans.holds(table.find(width, queue.peekUnused()))) {
            queue.dropUnused();
        }
        if (queue.hasUnused()) {
            long slot = queue.peekUnused();
            long entry = table.findOrAdd(width, slot);
            queue.addFirst(
                    PointerLayout.encode(heap.rank(), width, table.lastGeneration(entry, heap.epoch()), slot), entry);
            queue.dropUnused();
        } else if (queue.isEmpty()) {
            throw new OutOfGlobalMemoryException("rank " + heap.rank() + " already has the most segments of "
                    + (1L << (width - 1)) + " bytes or more that pointers can name; detach one");
        }
    }

    private void reclaim() {
        AttachedSegment[] waiting = detached;
        int count = detachedCount;
        int kept = putGuardedFirst();
        detachedCount = kept;
        anyGuarded = kept > 0;
        bytesSinceScan = 0;
        for (int from = kept; from < count; ) {
            SlotQueue queue = waiting[from].slots;
            int to = from + 1;
            while (to < count && waiting[to].slots.equals(queue)) {
                to++;
            }
            queue.addLast(waiting, from, to);
            from = to;
        }
        for (int index = kept; index < count; index++) {
            AttachedSegment segment = waiting[index];
            space.free(segment.slab, segment.address, segment.byteSize());
        }
    }

    /** Returns how many of the detached segments an access may still touch. */
    private int putGuardedFirst() {
        Set<Long> guarded = heap.guards().guardedEntries(memory);
        int kept = 0;
        for (int index = 0; !guarded.isEmpty() && index < detachedCount; index++) {
            AttachedSegment segment = detached[index];
            if (guarded.contains(segment.entry)) {
                detached[index] = detached[kept];
                detached[kept++] = segment;
            }
        }
        return kept;
    }
}

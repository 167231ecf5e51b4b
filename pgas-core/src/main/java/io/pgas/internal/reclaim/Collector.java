package io.pgas.internal.reclaim;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.Segment;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.RetiredSegments;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.memory.Memory;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * The owner's half of {@link Reclamation}: it detaches the retired segments that no hazard protects. Only attaching makes a heap
 * grow, so attaching pays for collecting, and an owner that is stopped piles nothing up. The monitor is private to this process.
 */
public final class Collector {
    /** A collection is due after 64 small attaches or 128 KiB, or later if the last one had much to read. */
    private static final long BYTES_PER_COLLECTION = 128 << 10;

    private static final long LEAST_CHARGE = BYTES_PER_COLLECTION / 64;
    private static final int READS_PER_ATTACH = 32;

    private final Memory memory;
    private final SegmentAllocator allocator;
    private final RetiredSegments retired;
    private final HazardTable hazards;
    private final LongPredicate hasDied;
    private final HolderLiveness liveness;

    /** Threads race for this, and a lost update only moves a collection. */
    private long credit = BYTES_PER_COLLECTION;

    /**
     * Takes charge before the first attach.
     *
     * @param hasDied tells whether a {@link RemoteHolder} is proved dead by the membership
     */
    public Collector(FormattedHeap heap, SegmentAllocator allocator, LongPredicate hasDied) {
        this.memory = heap.memory();
        this.allocator = allocator;
        this.retired = new RetiredSegments(heap);
        this.hazards = new HazardTable(heap);
        this.hasDied = hasDied;
        this.liveness = HolderLiveness.of(heap);
        if (heap.incarnation() > 1) {
            hazards.freeAll(holder -> holder > 0 && !memory.isAlive(holder));
            for (long segment : hazards.protectedSegments()) {
                allocator.withhold(segment);
            }
        }
    }

    /** Attaches a segment, and fails only if collecting makes no room. */
    public Segment attach(long bytes) {
        credit -= Math.max(bytes, LEAST_CHARGE);
        if (credit < 0) {
            credit = BYTES_PER_COLLECTION;
            if (retired.hasHints()) {
                collect();
            }
        }
        try {
            return allocator.attach(bytes);
        } catch (OutOfGlobalMemoryException full) {
            collectThoroughly();
            return allocator.attach(bytes);
        }
    }

    /** Ends dead holders' protections, at a system call for each that a mapped peer has, and collects. Logs what goes wrong. */
    public void collectThoroughly() {
        try {
            long now = System.nanoTime();
            Set<Long> protecting = new HashSet<>();
            hazards.freeAll(holder -> {
                protecting.add(holder);
                return holder > 0 ? !memory.isAlive(holder) : hasDied.test(holder) || liveness.hasDied(holder);
            });
            liveness.review(protecting, now);
            collect();
            allocator.reclaimGuarded();
        } catch (PgasException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot detach retired segments", failure);
        }
    }

    private synchronized void collect() {
        LongStream.Builder found = LongStream.builder();
        long reads = retired.take(found);
        if (reads > 0) {
            long[] guarded = hazards.protectedSegments();
            found.build().forEach(segment -> {
                if (Arrays.binarySearch(guarded, segment) >= 0) {
                    retired.hint(segment);
                } else {
                    allocator.detachRetired(segment);
                }
            });
            reads += hazards.capacity();
        }
        credit = Math.max(BYTES_PER_COLLECTION, (reads / READS_PER_ATTACH) * LEAST_CHARGE);
    }
}

package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds zeroed memory for segments: small ones from slabs of one size class, with no system call, and large ones as pages.
 * Only the owner allocates here and segments do not outlive it, so the bookkeeping is on the Java heap. Not thread-safe.
 */
final class SegmentSpace {
    private static final int SMALLEST_SHIFT = 4;
    private static final int LARGEST_SMALL = 32 << 10;
    private static final int SLAB_BYTES = 64 << 10;
    private static final int FEWEST_CELLS = 8;

    /** Allocated memory, which is a cell of a slab or else whole pages. */
    record Block(long address, long bytes, @Nullable Slab slab) {}

    private final Memory memory;
    private final PageRanges pages;
    private final List<SizeClass> classes = new ArrayList<>();
    private final NavigableMap<Long, Slab> slabsByStart = new TreeMap<>();

    SegmentSpace(Memory memory, Zone zone) {
        this.memory = memory;
        this.pages = new PageRanges(memory, zone);
        for (int cellBytes = 1 << SMALLEST_SHIFT; cellBytes <= LARGEST_SMALL; cellBytes *= 2) {
            classes.add(new SizeClass(cellBytes));
        }
    }

    PageRanges pages() {
        return pages;
    }

    Block allocate(long bytes) {
        if (bytes > LARGEST_SMALL) {
            long rounded = Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES;
            return new Block(pages.allocate(rounded), rounded, null);
        }
        int shift = Long.SIZE - Long.numberOfLeadingZeros(Math.max(bytes, 1 << SMALLEST_SHIFT) - 1);
        SizeClass sizeClass = classes.get(shift - SMALLEST_SHIFT);
        Slab slab = sizeClass.slabWithRoom();
        long address = slab.start + (long) slab.freeCells[--slab.freeCount] * sizeClass.cellBytes;
        memory.zero(address, Math.ceilDiv(bytes, Long.BYTES) * Long.BYTES);
        return new Block(address, sizeClass.cellBytes, slab);
    }

    /** Returns the block that was allocated at {@code address} for {@code bytes}. */
    Block blockAt(long address, long bytes) {
        if (bytes > LARGEST_SMALL) {
            return new Block(address, Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES, null);
        }
        Slab slab = Objects.requireNonNull(slabsByStart.floorEntry(address)).getValue();
        return new Block(address, slab.sizeClass.cellBytes, slab);
    }

    void free(Block block) {
        Slab slab = block.slab;
        if (slab == null) {
            pages.free(block.address, block.bytes);
            return;
        }
        SizeClass sizeClass = slab.sizeClass;
        slab.freeCells[slab.freeCount++] =
                (char) ((block.address - slab.start) >>> Integer.numberOfTrailingZeros(sizeClass.cellBytes));
        if (sizeClass.isCurrent(slab)) {
            return;
        }
        if (slab.isEmpty()) {
            sizeClass.partlyUsed.remove(slab);
            release(slab);
        } else if (slab.freeCount == 1) {
            sizeClass.partlyUsed.add(slab);
        }
    }

    /** Gives back the empty slabs that are kept to spare attach and detach a system call. */
    void trim() {
        for (SizeClass sizeClass : classes) {
            Slab slab = sizeClass.current;
            if (slab != null && slab.isEmpty()) {
                sizeClass.current = null;
                release(slab);
            }
        }
    }

    private void release(Slab slab) {
        slabsByStart.remove(slab.start);
        pages.free(slab.start, slab.sizeClass.slabBytes);
    }

    private final class SizeClass {
        final int cellBytes;
        final int slabBytes;
        final SequencedSet<Slab> partlyUsed = new LinkedHashSet<>();

        @Nullable
        Slab current;

        SizeClass(int cellBytes) {
            this.cellBytes = cellBytes;
            this.slabBytes = Math.max(SLAB_BYTES, FEWEST_CELLS * cellBytes);
        }

        boolean isCurrent(Slab slab) {
            return slab.equals(current);
        }

        Slab slabWithRoom() {
            Slab slab = current;
            if (slab == null || slab.freeCount == 0) {
                slab = partlyUsed.isEmpty() ? new Slab(this, pages.allocate(slabBytes)) : partlyUsed.removeFirst();
                slabsByStart.put(slab.start, slab);
                current = slab;
            }
            return slab;
        }
    }

    static final class Slab {
        private final SizeClass sizeClass;
        private final long start;
        private final char[] freeCells;
        private int freeCount;

        private Slab(SizeClass sizeClass, long start) {
            this.sizeClass = sizeClass;
            this.start = start;
            this.freeCells = new char[sizeClass.slabBytes / sizeClass.cellBytes];
            for (int cell = freeCells.length - 1; cell >= 0; cell--) {
                freeCells[freeCount++] = (char) cell;
            }
        }

        private boolean isEmpty() {
            return freeCount == freeCells.length;
        }
    }
}

package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.Arrays;
import java.util.LinkedHashSet;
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

    private final Memory memory;
    private final PageRanges pages;
    private final SizeClass[] classes = new SizeClass[classOf(LARGEST_SMALL) + 1];

    /** For each size class, the slab that it allocates from. */
    private final @Nullable Slab[] current = new Slab[classes.length];

    private final NavigableMap<Long, Slab> slabsByStart = new TreeMap<>();

    SegmentSpace(Memory memory, Zone zone) {
        this.memory = memory;
        this.pages = new PageRanges(memory, zone);
        for (int index = 0; index < classes.length; index++) {
            classes[index] = new SizeClass(index);
        }
    }

    PageRanges pages() {
        return pages;
    }

    /** Returns a slab with room for a small segment, or null for a large one. */
    @Nullable
    Slab slabFor(long bytes) {
        if (bytes > LARGEST_SMALL) {
            return null;
        }
        int index = classOf(bytes);
        Slab slab = current[index];
        return slab != null && slab.freeCount != 0 ? slab : classes[index].nextSlab();
    }

    /** Returns the slab that holds what was allocated at {@code address} for {@code bytes}, if any does. */
    @Nullable
    Slab slabAt(long address, long bytes) {
        return bytes > LARGEST_SMALL
                ? null
                : Objects.requireNonNull(slabsByStart.floorEntry(address)).getValue();
    }

    /** Returns the address of memory that is yet to be {@linkplain #clear cleared}, given its {@link #slabFor}. */
    long allocate(@Nullable Slab slab, long bytes) {
        return slab == null ? pages.allocate(wholePages(bytes)) : slab.takeCell();
    }

    /** Zeroes what has been allocated. Whole pages come zeroed. */
    void clear(long address, long bytes) {
        if (bytes <= 1 << SMALLEST_SHIFT) {
            memory.putLongPlain(address, 0);
            memory.putLongPlain(address + Long.BYTES, 0);
        } else if (bytes <= LARGEST_SMALL) {
            memory.zero(address, (bytes + Long.BYTES - 1) & -Long.BYTES);
        }
    }

    void free(@Nullable Slab slab, long address, long bytes) {
        if (slab == null) {
            pages.free(address, wholePages(bytes));
            return;
        }
        slab.freeCell(address);
        if (slab.isCurrent) {
            return;
        }
        SizeClass sizeClass = slab.sizeClass;
        if (slab.isEmpty()) {
            sizeClass.partlyUsed.remove(slab);
            release(slab);
        } else if (slab.freeCount == 1) {
            sizeClass.partlyUsed.add(slab);
        }
    }

    /** Gives back the empty slabs that are kept to spare attach and detach a system call. */
    void trim() {
        for (int index = 0; index < current.length; index++) {
            Slab slab = current[index];
            if (slab != null && slab.isEmpty()) {
                current[index] = null;
                release(slab);
            }
        }
    }

    private void release(Slab slab) {
        slabsByStart.remove(slab.start);
        pages.free(slab.start, slab.sizeClass.slabBytes);
    }

    private static long wholePages(long bytes) {
        return Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES;
    }

    private static int classOf(long bytes) {
        return Long.SIZE - Long.numberOfLeadingZeros(Math.max(bytes, 1 << SMALLEST_SHIFT) - 1) - SMALLEST_SHIFT;
    }

    private final class SizeClass {
        final int index;
        final int cellShift;
        final int slabBytes;
        final SequencedSet<Slab> partlyUsed = new LinkedHashSet<>();

        SizeClass(int index) {
            this.index = index;
            this.cellShift = SMALLEST_SHIFT + index;
            this.slabBytes = Math.max(SLAB_BYTES, FEWEST_CELLS << cellShift);
        }

        Slab nextSlab() {
            Slab slab = partlyUsed.isEmpty() ? new Slab(this, pages.allocate(slabBytes)) : partlyUsed.removeFirst();
            slabsByStart.put(slab.start, slab);
            Slab full = current[index];
            if (full != null) {
                full.isCurrent = false;
            }
            slab.isCurrent = true;
            current[index] = slab;
            return slab;
        }
    }

    /**
     * Hands out the free cells of one run of 64 in order, and then those of the lowest run that has any. So segments
     * that are attached in a row lie close together, however they were freed.
     */
    static final class Slab {
        private static final int RUN_SHIFT = 6;

        private final SizeClass sizeClass;
        private final long start;
        private final int cellShift;
        private final int cells;

        /** For each run, a bit for each free cell that is not {@link #ready}. */
        private final long[] freeBits;

        /** No earlier run has a bit in {@link #freeBits}. */
        private int firstRun;

        /** A bit for each cell that is next to be handed out, counting from {@link #readyStart}. */
        private long ready;

        private long readyStart;
        private int freeCount;
        private boolean isCurrent;

        private Slab(SizeClass sizeClass, long start) {
            this.sizeClass = sizeClass;
            this.start = start;
            this.cellShift = sizeClass.cellShift;
            this.cells = sizeClass.slabBytes >>> cellShift;
            this.freeBits = new long[Math.ceilDiv(cells, Long.SIZE)];
            this.freeCount = cells;
            Arrays.fill(freeBits, cells < Long.SIZE ? (1L << cells) - 1 : -1L);
        }

        private long takeCell() {
            long bits = ready != 0 ? ready : takeRun();
            ready = bits & (bits - 1);
            freeCount--;
            return readyStart + ((long) Long.numberOfTrailingZeros(bits) << cellShift);
        }

        private long takeRun() {
            int run = firstRun;
            while (freeBits[run] == 0) {
                run++;
            }
            long bits = freeBits[run];
            freeBits[run] = 0;
            firstRun = run + 1;
            readyStart = start + ((long) run << (RUN_SHIFT + cellShift));
            return bits;
        }

        private void freeCell(long address) {
            int cell = (int) ((address - start) >>> cellShift);
            int run = cell >>> RUN_SHIFT;
            firstRun = Math.min(firstRun, run);
            freeCount++;
            freeBits[run] |= 1L << cell;
        }

        private boolean isEmpty() {
            return freeCount == cells;
        }
    }
}

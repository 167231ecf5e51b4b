package io.pgas.internal.heap;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/** Allocates whole zeroed pages of the segment zone by best fit. Free ranges are holes, and merge. Not thread-safe. */
final class PageRanges {
    private record Range(long start, long bytes) implements Comparable<Range> {
        @Override
        public int compareTo(Range other) {
            return bytes != other.bytes ? Long.compare(bytes, other.bytes) : Long.compare(start, other.start);
        }
    }

    private final Memory memory;
    private final Zone zone;
    private final TreeMap<Long, Range> byStart = new TreeMap<>();
    private final TreeSet<Range> bySize = new TreeSet<>();

    PageRanges(Memory memory, Zone zone) {
        this.memory = memory;
        this.zone = zone;
        add(zone.start(), zone.bytes());
    }

    long allocate(long bytes) {
        Range range = bySize.ceiling(new Range(0, bytes));
        if (range == null) {
            throw new OutOfGlobalMemoryException("the heap has no free range of " + bytes + " bytes among its "
                    + zone.bytes() + "; detach some segments, or raise PGAS_HEAP_LIMIT");
        }
        memory.reserve(range.start, bytes);
        remove(range);
        if (range.bytes > bytes) {
            add(range.start + bytes, range.bytes - bytes);
        }
        return range.start;
    }

    void free(long start, long bytes) {
        memory.release(start, bytes);
        include(start, bytes);
    }

    /** Keeps free pages from being allocated. */
    void exclude(long start, long bytes) {
        Range range = Objects.requireNonNull(byStart.floorEntry(start)).getValue();
        remove(range);
        if (start > range.start) {
            add(range.start, start - range.start);
        }
        if (range.start + range.bytes > start + bytes) {
            add(start + bytes, range.start + range.bytes - start - bytes);
        }
    }

    /** Makes a hole available. */
    void include(long start, long bytes) {
        long mergedStart = start;
        long mergedEnd = start + bytes;
        Map.Entry<Long, Range> before = byStart.lowerEntry(start);
        if (before != null && before.getKey() + before.getValue().bytes == start) {
            mergedStart = before.getKey();
            remove(before.getValue());
        }
        Range after = byStart.get(mergedEnd);
        if (after != null) {
            mergedEnd += after.bytes;
            remove(after);
        }
        add(mergedStart, mergedEnd - mergedStart);
    }

    private void add(long start, long bytes) {
        Range range = new Range(start, bytes);
        byStart.put(start, range);
        bySize.add(range);
    }

    private void remove(Range range) {
        byStart.remove(range.start);
        bySize.remove(range);
    }
}

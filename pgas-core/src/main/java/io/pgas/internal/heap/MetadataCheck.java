package io.pgas.internal.heap;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.Map;
import java.util.TreeMap;

/** Checks a stored heap's header, and the tables in its metadata zone. Each method throws {@link Damage}'s error. */
public final class MetadataCheck {
    /** Pools store a mapper's number in 38 bits. */
    private static final long MOST_MAPPERS = (1L << 38) - 2;

    private final PrivateMemory memory;
    private final HeapHeader header;
    private final TreeMap<Long, Long> endByStart = new TreeMap<>();

    public MetadataCheck(PrivateMemory memory, HeapHeader header) {
        this.memory = memory;
        this.header = header;
    }

    /** Checks all that opening a heap relies on, and opens it. */
    public FormattedHeap open() {
        long lastMapper = memory.getLongPlain(HeapHeader.LAST_MAPPER);
        long top = memory.getLongPlain(HeapHeader.METADATA_TOP);
        Zone zone = header.metadataZone();
        Damage.require(
                memory.getLongPlain(HeapHeader.INCARNATION) > 0
                        && memory.getLongPlain(HeapHeader.LIMIT) > 0
                        && lastMapper > 0
                        && lastMapper <= MOST_MAPPERS
                        && top > zone.start()
                        && top <= zone.end()
                        && top % Memory.PAGE_BYTES == 0,
                "a field of the header is out of range");
        AccessGuards.check(memory, this);
        SegmentTable.check(memory, this, header.segmentZone());
        return new FormattedHeap(memory, header);
    }

    /** Requires that a range was handed out by the metadata zone, and is not part of any other table. */
    public void requireOwnRange(long start, long bytes, String table) {
        Map.Entry<Long, Long> before = endByStart.lowerEntry(start + bytes);
        if (start < header.metadataZone().start()
                || start > memory.getLongPlain(HeapHeader.METADATA_TOP) - bytes
                || start % 64 != 0
                || (before != null && before.getValue() > start)) {
            throw Damage.found(table + " lies where it was never put, at " + start);
        }
        endByStart.put(start, start + bytes);
    }
}

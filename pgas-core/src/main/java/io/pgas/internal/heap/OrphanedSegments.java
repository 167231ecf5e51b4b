package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Zone;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a rank of a service does with the segments that its last incarnation left attached: it detaches them all and gives their
 * memory back. A mapped peer may be stopped in the middle of an access, so the table entries that are guarded, and their pages,
 * are held back until the guards have gone.
 *
 * <p>Every step can be repeated, so a rank that is killed here leaves the rest to its next start. Not thread-safe.
 */
public final class OrphanedSegments {
    private final FormattedHeap heap;
    private final MappedMemory memory;
    private final SharedFile file;
    private final Set<Long> guarded;
    private final Set<Long> withheld = new HashSet<>();
    private final List<Zone> held = new ArrayList<>();

    private OrphanedSegments(HeapFile reopened) {
        this.heap = reopened.heap();
        this.memory = reopened.memory();
        this.file = memory.file();
        heap.table().withdrawAll();
        this.guarded = heap.guards().guardedEntries();
    }

    /** Begins the next incarnation of a heap, whose owner the caller is. */
    public static OrphanedSegments takeOver(HeapFile reopened, long limit) throws IOException {
        reopened.memory().getAndAddLong(HeapHeader.INCARNATION, 1);
        reopened.memory().putLongVolatile(HeapHeader.LIMIT, limit);
        OrphanedSegments orphans = new OrphanedSegments(reopened);
        orphans.holdGuardedPages();
        orphans.discardTheRest();
        // The count of the segments' pages died with their owner.
        reopened.memory().recount();
        return orphans;
    }

    /** Tells whether an access that began in the last incarnation may still read this table entry, or it is withheld. */
    boolean holds(long entry) {
        return guarded.contains(entry) || withheld.contains(entry);
    }

    /** Keeps a table entry out of use for the whole of this incarnation. */
    void withhold(long entry) {
        withheld.add(entry);
    }

    List<Zone> heldPages() {
        return held;
    }

    /** Gives the held pages back to the system if their guards have gone, and returns those that are now free. */
    List<Zone> release() {
        if (!guarded.isEmpty()) {
            guarded.retainAll(heap.guards().guardedEntries());
        }
        if (!guarded.isEmpty() || held.isEmpty()) {
            return List.of();
        }
        try {
            for (Zone pages : held) {
                file.punchHole(pages.start(), pages.bytes());
            }
            memory.recount();
        } catch (IOException failure) {
            throw new PgasException("cannot give memory back: " + failure.getMessage(), failure);
        }
        List<Zone> freed = List.copyOf(held);
        held.clear();
        return freed;
    }

    private void holdGuardedPages() {
        SegmentTable table = heap.table();
        TreeMap<Long, Long> endByStart = new TreeMap<>();
        for (long entry : guarded) {
            long base = table.base(entry);
            long length = table.lastLength(entry);
            // An entry may date from before the zones grew, and then names no memory.
            if (length > 0 && base >= heap.header().segmentZone().start()) {
                endByStart.merge(base & -PAGE_BYTES, (base + length + PAGE_BYTES - 1) & -PAGE_BYTES, Math::max);
            }
        }
        long covered = 0;
        for (Map.Entry<Long, Long> range : endByStart.entrySet()) {
            long start = Math.max(range.getKey(), covered);
            if (range.getValue() > start) {
                covered = range.getValue();
                held.add(new Zone(start, covered - start));
            }
        }
    }

    private void discardTheRest() throws IOException {
        Zone zone = heap.header().segmentZone();
        long from = zone.start();
        for (Zone pages : held) {
            discard(from, pages.start());
            from = pages.end();
        }
        discard(from, zone.end());
    }

    private void discard(long start, long end) throws IOException {
        if (end > start) {
            file.punchHole(start, end - start);
        }
    }
}

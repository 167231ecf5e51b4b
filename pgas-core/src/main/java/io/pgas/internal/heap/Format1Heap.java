package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.LongUnaryOperator;

/**
 * Reads a heap of format 1, for its migration. Nothing maps such a heap, or writes to it.
 *
 * <pre>
 *     0  the identity, the {@link TrustMark} if it has one, and the {@link Lineage}: as in {@link HeapHeader}
 *  4096  for each of 32 widths, the addresses of 32 chunks of the segment table; chunk k has 256 * 2^k entries of 16 bytes
 * 2 MiB  the pool zone, whose second word is the catalog's token or 0; then the metadata zone, of a quarter of its size,
 *        and the segment zone, of its size
 *
 * entry  flags:2 | zero:10 | generation:12 | length:40, or 0 if it was never used
 * </pre>
 *
 * Segments, guards and hazards end with the processes that used the heap. Of them only the generations are kept, so that a pointer
 * which a structure still holds does not come to name a new segment.
 */
public final class Format1Heap {
    private static final long FORMAT = 1;
    private static final long VERSION = 8;
    private static final long METADATA_TOP = 256;
    private static final long TABLE_DIRECTORY = 4096;
    private static final long POOL_ZONE = 2 << 20;
    private static final long CATALOG_TOKEN = POOL_ZONE + Long.BYTES;
    private static final int CHUNKS = 32;
    private static final int FIRST_CHUNK_ENTRIES = 256;
    private static final int ENTRY_BYTES = 16;
    private static final int LENGTH_BITS = 40;

    private final Memory old;
    private final HeapHeader header;

    private Format1Heap(Memory old, HeapHeader header) {
        this.old = old;
        this.header = header;
    }

    /** Tells whether a header, whose longs {@code words} gives by offset, is of this format. */
    static boolean has(LongUnaryOperator words) {
        return words.applyAsLong(VERSION) == FORMAT;
    }

    /** Reads the identity from such a header. */
    static HeapHeader header(LongUnaryOperator words, String name) {
        // Format 1 has no word for the size of its metadata, and its reader does not ask for it.
        LongUnaryOperator present =
                offset -> offset == HeapHeader.METADATA_BYTES ? HeapHeader.ZONE_ALIGNMENT : words.applyAsLong(offset);
        return HeapHeader.read(offset -> offset == VERSION ? HeapHeader.FORMAT : present.applyAsLong(offset), name);
    }

    static long fileBytes(HeapHeader header) {
        return POOL_ZONE + 2 * header.zoneBytes() + header.zoneBytes() / 4;
    }

    /**
     * Makes a new heap the continuation of a stored one: it gets the old one's contents, its past and its age, so every pin holds.
     * The caller has given it the UUID of the old one's mark.
     *
     * @throws PgasException as {@link Damage} makes it, if the old heap is damaged
     */
    public static void copy(StoredHeap stored, FormattedHeap into) throws IOException {
        TrustMark mark = stored.mark();
        Damage.require(mark.word(HeapHeader.INCARNATION) > 0, "a field of the header is out of range");
        for (long word : new long[] {HeapHeader.INCARNATION, HeapHeader.EPOCH, HeapHeader.AGE}) {
            into.memory().putLongPlain(word, mark.word(word));
        }
        for (long word = HeapHeader.STARTS; word < HeapHeader.STARTS + Lineage.STORED_BYTES; word += Long.BYTES) {
            into.memory().putLongPlain(word, mark.word(word));
        }
        try (FileChannel file = FileChannel.open(stored.path())) {
            Format1Heap reader = new Format1Heap(new PrivateMemory(file, file.size()), stored.header());
            reader.copyGenerations(into.table());
            reader.copyStructures(stored.path(), into);
        } catch (UncheckedIOException unreadable) {
            throw unreadable.getCause();
        }
        if (stored.isRenewed()) {
            into.table().skipGenerations();
        }
        // A list keeps the nodes that killed processes leaked, until a sweep has walked it across the ranks.
        new Deaths(into).suspect();
    }

    private void copyGenerations(SegmentTable table) {
        long start = POOL_ZONE + header.zoneBytes();
        long top = old.getLongPlain(METADATA_TOP);
        Damage.require(top > start && top <= start + header.zoneBytes() / 4, "a field of the header is out of range");
        for (int width = PointerLayout.MIN_WIDTH; width <= PointerLayout.MAX_WIDTH; width++) {
            long links = TABLE_DIRECTORY + (width - PointerLayout.MIN_WIDTH + 1L) * CHUNKS * Long.BYTES;
            for (int index = 0; index < CHUNKS; index++) {
                long chunk = old.getLongPlain(links + (long) index * Long.BYTES);
                long entries = (long) FIRST_CHUNK_ENTRIES << index;
                if (chunk != 0) {
                    Damage.require(
                            chunk >= start && chunk <= top - entries * ENTRY_BYTES,
                            "a chunk of the segment table lies where it was never put");
                    copyChunk(chunk, entries, width, table);
                }
            }
        }
    }

    private void copyChunk(long chunk, long entries, int width, SegmentTable table) {
        long firstSlot = entries - FIRST_CHUNK_ENTRIES;
        for (long index = 0; index < entries && firstSlot + index < PointerLayout.slotCount(width); index++) {
            long state = old.getLongPlain(chunk + index * ENTRY_BYTES);
            if (state != 0) {
                long entry = table.findOrAdd(width, firstSlot + index);
                int generation = (int) (state >>> LENGTH_BITS) & (PointerLayout.GENERATIONS - 1);
                table.publish(entry, generation, 0, state & ((1L << LENGTH_BITS) - 1));
                table.withdraw(entry);
            }
        }
    }

    private void copyStructures(Path path, Heap into) {
        Optional<Format1Structures> reader = ServiceLoader.load(
                        Format1Structures.class, Format1Heap.class.getClassLoader())
                .findFirst();
        if (reader.isPresent()) {
            reader.get().copy(old, header, into);
        } else if (old.getLongPlain(CATALOG_TOKEN) != 0) {
            throw new PgasException(path + " holds collections in heap format 1, which cannot be migrated without"
                    + " pgas-collections; add that to the class path, or start this rank once with 'pgas serve'");
        }
    }
}

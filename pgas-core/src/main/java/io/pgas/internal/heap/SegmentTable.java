package io.pgas.internal.heap;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.function.LongConsumer;

/**
 * Where a heap says which segments are attached. The owner writes an entry before {@code attach} returns and everybody reads
 * it in place, so no copy can be out of date.
 *
 * <pre>
 * directory:  for each width field (32), the addresses of 32 chunks; chunk k has 256 * 2^k entries
 * entry:      0 state: live (bit 63), retired (bit 62), generation (bits 40 to 51), length (bits 0 to 39)
 *             8 base address
 * </pre>
 *
 * A chunk is reserved before its address is published, so a made-up slot never leads to an unreserved page.
 */
final class SegmentTable {
    private static final int CHUNKS = 32;
    static final int DIRECTORY_WORDS = 32 * CHUNKS;
    private static final int FIRST_CHUNK_SHIFT = 8;
    static final int ENTRY_BYTES = 16;
    static final int BASE = 8;
    private static final int GENERATION_SHIFT = 40;
    private static final long LIVE = Long.MIN_VALUE;
    private static final long RETIRED = 1L << 62;

    /** How far apart the generations of successive epochs are, so that a lost heap's pointers name nothing in its successor. */
    private static final long EPOCH_STRIDE = 1567;

    private final Memory memory;
    private final MetadataZone metadata;

    SegmentTable(Memory memory, MetadataZone metadata) {
        this.memory = memory;
        this.metadata = metadata;
    }

    /** Checks a stored heap's table: where its chunks lie, and that each live entry names a range of {@code segments}. */
    static void check(Memory memory, MetadataCheck metadata, Zone segments) {
        for (int index = 0; index < DIRECTORY_WORDS; index++) {
            long chunk = memory.getLongPlain(HeapHeader.TABLE_DIRECTORY + (long) index * Long.BYTES);
            if (chunk == 0) {
                continue;
            }
            int width = index / CHUNKS + PointerLayout.MIN_WIDTH - 1;
            long bytes = (long) ENTRY_BYTES << (FIRST_CHUNK_SHIFT + index % CHUNKS);
            Damage.require(width >= PointerLayout.MIN_WIDTH, "the segment table has entries for the null pointer");
            metadata.requireOwnRange(chunk, bytes, "a chunk of the segment table");
            for (long entry = chunk; entry < chunk + bytes; entry += ENTRY_BYTES) {
                long state = memory.getLongPlain(entry);
                long length = state & ((1L << GENERATION_SHIFT) - 1);
                long base = memory.getLongPlain(entry + BASE);
                Damage.require(
                        (state & LIVE) == 0
                                || (PointerLayout.widthFor(length) == width
                                        && base >= segments.start()
                                        && base <= segments.end() - length),
                        "a segment lies outside the memory for segments");
            }
        }
    }

    /** Returns the same table, reached through another view of its memory. */
    SegmentTable through(Memory view) {
        return new SegmentTable(view, metadata);
    }

    /** Returns the address of an entry, or 0 if there is none. Takes the width of null and poison too. */
    long find(int width, long slot) {
        long chunk = memory.getLongVolatile(chunkLink(width, slot));
        return chunk == 0 ? 0 : entryIn(chunk, slot);
    }

    /** Returns the address of an entry, growing the table if need be. Only the owner calls this. */
    long findOrAdd(int width, long slot) {
        if (find(width, slot) == 0) {
            long index = slot + (1 << FIRST_CHUNK_SHIFT);
            memory.putLongVolatile(chunkLink(width, slot), metadata.allocate(Long.highestOneBit(index) * ENTRY_BYTES));
        }
        return find(width, slot);
    }

    /** Returns the generation of the segment that an entry last held, or else the one at which entries begin in that epoch. */
    int lastGeneration(long entry, int epoch) {
        long state = memory.getLongPlain(entry);
        return (int) (state == 0 ? epoch * EPOCH_STRIDE : state >>> GENERATION_SHIFT) & (PointerLayout.GENERATIONS - 1);
    }

    /** Withdraws every entry that has been used, and moves it on by an epoch. No mapper may be accessing a segment. */
    void skipGenerations() {
        forEachEntry(entry -> {
            if (memory.getLongPlain(entry) != 0) {
                long generation = (lastGeneration(entry, 0) + EPOCH_STRIDE) % PointerLayout.GENERATIONS;
                memory.putLongVolatile(entry, generation << GENERATION_SHIFT | lastLength(entry));
            }
        });
    }

    /** Makes an entry live. */
    void publish(long entry, int generation, long base, long length) {
        memory.putLongPlain(entry + BASE, base);
        memory.putLongRelease(entry, LIVE | (long) generation << GENERATION_SHIFT | length);
    }

    /** Marks an entry dead. The write is volatile so that it precedes the scan of the guards. */
    void withdraw(long entry) {
        memory.putLongVolatile(entry, memory.getLongPlain(entry) & ~LIVE);
    }

    /** Does what {@link #withdraw} does, if that generation is live and has not been retired. */
    boolean withdrawUnlessRetired(long entry, int generation, long length) {
        long state = LIVE | (long) generation << GENERATION_SHIFT | length;
        return memory.compareAndSetLong(entry, state, state & ~LIVE);
    }

    /** Marks an entry retired, if that generation is live and has not been. Any mapper may call this. */
    boolean retire(long entry, int generation) {
        long state = LIVE | (long) generation << GENERATION_SHIFT | lastLength(entry);
        return memory.compareAndSetLong(entry, state, state | RETIRED);
    }

    /** Returns the generation of an entry that is live and retired, or else -1. */
    int retiredGeneration(long entry) {
        long rest = (memory.getLongVolatile(entry) ^ (LIVE | RETIRED)) >>> GENERATION_SHIFT;
        return rest < PointerLayout.GENERATIONS ? (int) rest : -1;
    }

    /** Marks every entry dead, as {@link #withdraw} does. */
    void withdrawAll() {
        forEachEntry(entry -> {
            if ((memory.getLongPlain(entry) & LIVE) != 0) {
                withdraw(entry);
            }
        });
    }

    private void forEachEntry(LongConsumer action) {
        for (int width = PointerLayout.MIN_WIDTH; width <= PointerLayout.MAX_WIDTH; width++) {
            long entry;
            for (long slot = 0; slot < PointerLayout.slotCount(width) && (entry = find(width, slot)) != 0; slot++) {
                action.accept(entry);
            }
        }
    }

    /** Returns the length of the segment that an entry holds or last held. */
    long lastLength(long entry) {
        return memory.getLongVolatile(entry) & ((1L << GENERATION_SHIFT) - 1);
    }

    /** Returns the length of the live segment of that generation, or -1 if the entry holds none. */
    long liveLength(long entry, int generation) {
        return lengthIn(memory.getLongVolatile(entry), generation);
    }

    /** Like {@link #liveLength}, from an entry's first word. */
    static long lengthIn(long state, int generation) {
        long difference = (state & ~RETIRED) ^ (LIVE | (long) generation << GENERATION_SHIFT);
        return difference >>> GENERATION_SHIFT == 0 ? difference : -1;
    }

    /** Returns the base address of a segment that was seen live under a guard. */
    long base(long entry) {
        return memory.getLongPlain(entry + BASE);
    }

    private static long entryIn(long chunk, long slot) {
        long index = slot + (1 << FIRST_CHUNK_SHIFT);
        return chunk + (index - Long.highestOneBit(index)) * ENTRY_BYTES;
    }

    /** Returns where in the directory a slot's chunk is named: below {@link #DIRECTORY_WORDS}. */
    static int chunkIndex(int width, long slot) {
        long index = slot + (1 << FIRST_CHUNK_SHIFT);
        int chunk = Long.SIZE - 1 - Long.numberOfLeadingZeros(index) - FIRST_CHUNK_SHIFT;
        return (width - PointerLayout.MIN_WIDTH + 1) * CHUNKS + chunk;
    }

    private static long chunkLink(int width, long slot) {
        return HeapHeader.TABLE_DIRECTORY + (long) chunkIndex(width, slot) * Long.BYTES;
    }
}

package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * 64 bits that depend on every byte of a heap's file, except the two words that a seal sets. Part of the stored format.
 *
 * <p>It is a sum over the pages, each with its offset. Pages of zeros add nothing, so holes need not be read, and a copy may have
 * more of them or fewer.
 */
final class HeapChecksum {
    private static final int CHUNK_BYTES = 64 * PAGE_BYTES;

    // Two polynomials give 64 bits, and the processor computes both.
    private final CRC32C high = new CRC32C();
    private final CRC32 low = new CRC32();
    private final long zeros = digest(ByteBuffer.allocate(PAGE_BYTES));

    private HeapChecksum() {}

    /** Nobody may write to the file meanwhile. */
    static long of(SharedFile file, long length) throws IOException {
        HeapChecksum checksum = new HeapChecksum();
        long sum = 0;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment room = arena.allocate(CHUNK_BYTES, PAGE_BYTES);
            long offset = 0;
            for (long data; (data = file.nextData(offset)) >= 0 && data < length; ) {
                long end = Math.min(length, (file.nextHole(data) + PAGE_BYTES - 1) & -PAGE_BYTES);
                for (offset = data & -PAGE_BYTES; offset < end; offset = Math.min(end, offset + CHUNK_BYTES)) {
                    MemorySegment chunk = room.asSlice(0, Math.min(CHUNK_BYTES, end - offset));
                    file.read(offset, chunk);
                    sum += checksum.sum(offset, chunk);
                }
            }
        }
        return sum;
    }

    /** Lets every bit of a word affect every bit of the result: the finalizer of SplitMix64. */
    static long mix(long word) {
        long mixed = (word ^ word >>> 30) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
        return mixed ^ mixed >>> 31;
    }

    private long sum(long offset, MemorySegment chunk) {
        if (offset == 0) {
            chunk.asSlice(HeapHeader.SESSION, 2 * Long.BYTES).fill((byte) 0);
        }
        ByteBuffer pages = chunk.asByteBuffer();
        long sum = 0;
        for (int page = 0; page < pages.capacity(); page += PAGE_BYTES) {
            long digest = digest(pages.slice(page, PAGE_BYTES));
            sum += digest == zeros ? 0 : mix(digest ^ mix(offset + page));
        }
        return sum;
    }

    private long digest(ByteBuffer page) {
        high.reset();
        low.reset();
        high.update(page);
        low.update(page.rewind());
        return high.getValue() << Integer.SIZE | low.getValue();
    }
}

package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A copy of the first sector of a heap's header, for the words that say whether a service's heap is trusted. They are read and written
 * without a mapping, and all in one write, which neither a kill nor a power cut divides.
 *
 * <pre>
 *  88  epoch    see {@link HeapId}
 *  96  age      counts up at the start of each session, and periodically while its owner runs
 * 104  session  random, from the first mapping until the last seals the heap; 0 when it is sealed
 * 112  proof    in a session, the boot; when sealed, the {@link HeapChecksum}
 * 120  file     the file of the latest session; this and the boot as {@link FileIdentity} names them
 * </pre>
 *
 * A feature flag says that they are in use. It also keeps out the releases that would write without minding them.
 */
public final class TrustMark {
    private static final int SECTOR_BYTES = 512;
    private static final long PROOF = HeapHeader.SESSION + Long.BYTES;
    private static final long FILE = PROOF + Long.BYTES;
    private static final long AGE_BITS = (1L << 48) - 1;

    private final MemorySegment words;

    private TrustMark(MemorySegment words) {
        this.words = words;
    }

    static TrustMark read(SharedFile file) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment sector = arena.allocate(SECTOR_BYTES, Long.BYTES);
            file.read(0, sector);
            return new TrustMark(MemorySegment.ofArray(sector.toArray(JAVA_LONG)));
        }
    }

    /** Returns an age with its heap's {@linkplain HeapId#tag tag}, which is how it is pinned. */
    static long taggedAge(UUID heap, long age) {
        return HeapId.tag(heap) | (age & AGE_BITS);
    }

    public UUID uuid() {
        return new UUID(word(HeapHeader.UUID_HIGH), word(HeapHeader.UUID_LOW));
    }

    public int epoch() {
        return (int) word(HeapHeader.EPOCH) & HeapId.LAST_EPOCH;
    }

    public long age() {
        return taggedAge(uuid(), word(HeapHeader.AGE));
    }

    public Lineage lineage() {
        return Lineage.read(uuid(), this::word);
    }

    long word(long offset) {
        return words.get(JAVA_LONG, offset);
    }

    boolean isMarked() {
        return (word(HeapHeader.FEATURES) & HeapHeader.MARKED) != 0;
    }

    long session() {
        return word(HeapHeader.SESSION);
    }

    long proof() {
        return word(PROOF);
    }

    long file() {
        return word(FILE);
    }

    void beginSession(long boot, long file) {
        set(HeapHeader.FEATURES, word(HeapHeader.FEATURES) | HeapHeader.MARKED);
        set(HeapHeader.AGE, word(HeapHeader.AGE) + 1);
        set(HeapHeader.SESSION, ThreadLocalRandom.current().nextLong() | 1);
        set(PROOF, boot);
        set(FILE, file);
    }

    void seal(long checksum) {
        set(HeapHeader.SESSION, 0);
        set(PROOF, checksum);
    }

    void renew(UUID uuid, int epoch, long skippedStarts) {
        set(HeapHeader.UUID_HIGH, uuid.getMostSignificantBits());
        set(HeapHeader.EPOCH, epoch);
        set(HeapHeader.INCARNATION, word(HeapHeader.INCARNATION) + skippedStarts);
    }

    /** Returns when the words are on the disk. Nobody may have the heap mapped. */
    void store(SharedFile file) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            file.write(0, arena.allocate(SECTOR_BYTES, Long.BYTES).copyFrom(words));
        }
        file.sync();
    }

    private void set(long offset, long value) {
        words.set(JAVA_LONG, offset, value);
    }
}

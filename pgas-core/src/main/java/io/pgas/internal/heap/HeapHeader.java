package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.PgasException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.UUID;
import java.util.function.LongUnaryOperator;

/**
 * A heap's identity and its stored layout, format 2. Every field is a little-endian long.
 *
 * <pre>
 *     0  magic            24  UUID, high       48  cluster size     72  incarnation
 *     8  format version   32  UUID, low        56  1 if a service   80  limit on reserved bytes
 *    16  feature flags    40  rank             64  zone bytes (Z)
 *    88  the {@link TrustMark} of a service's heap              264  the nonces of its {@link Lineage}
 *   128  reserved bytes  192  last mapper    256  top of the metadata zone    320  newest guard block
 *   328  {@link Deaths}    336  deaths repaired    344  1 if the limit was set, and is not the default
 *   352  metadata bytes (M)    360  three words of zero, kept for a replicated shard's number, epoch and applied index
 *   384  links to further hazard records    512  hints at retired segments
 *  1024  event counts
 *  2048  first hazard records
 *  4096  segment table directory
 * 12288  collectives' inboxes
 * 2 MiB  metadata zone (M): guard blocks, hazard records and segment table chunks, never freed
 *        pool zone (Z)
 *        segment zone (Z)
 * </pre>
 *
 * The file is sparse, so giving each allocator a zone larger than the limit costs only addresses: see {@link ZoneSizes}. Segments do
 * not outlive their owner, so Z can grow between its starts and nothing that is kept moves. The version is written last. A reader
 * refuses a version or a feature flag that it does not know.
 */
public record HeapHeader(UUID uuid, int rank, int clusterSize, boolean service, long zoneBytes, long metadataBytes) {
    public static final long FORMAT = 2;
    public static final long HAZARD_LINKS = 384;
    public static final long FIRST_HAZARDS = 2048;
    public static final long INBOXES = 12288;
    public static final long CONTROL_BYTES = 20480;

    /** The one feature: the heap has a {@link TrustMark}. */
    static final long MARKED = 1;

    static final long FEATURES = 16;
    static final long UUID_HIGH = 24;
    static final long UUID_LOW = 32;
    static final long ZONE_BYTES = 64;
    static final long INCARNATION = 72;
    static final long LIMIT = 80;
    static final long EPOCH = 88;
    static final long AGE = 96;
    static final long SESSION = 104;
    static final long RESERVED = 128;
    static final long LAST_MAPPER = 192;
    static final long METADATA_TOP = 256;
    static final long STARTS = 264;
    static final long NEWEST_GUARD_BLOCK = 320;
    static final long DEATHS = 328;
    static final long REPAIRED_DEATHS = 336;
    static final long LIMIT_IS_SET = 344;
    static final long METADATA_BYTES = 352;
    static final long RETIRED_HINTS = 512;
    static final long EVENT_COUNTS = 1024;
    static final long TABLE_DIRECTORY = 4096;

    /** A huge page. */
    static final long ZONE_ALIGNMENT = 2 << 20;

    static final long MAX_ZONE_BYTES = 1L << 44;

    private static final long MAGIC = 0x7061656873616770L; // "pgasheap"
    private static final long VERSION = 8;
    private static final long RANK = 40;
    private static final long CLUSTER_SIZE = 48;
    private static final long SERVICE = 56;
    private static final long ZONES = 2 << 20;
    private static final long ZONE_UNIT = 4L * PAGE_BYTES;

    /** Links between blocks hold only low addresses, so what lies before the pools must leave them most of those. */
    private static final long MAX_METADATA_BYTES = 4L << 30;

    /** Makes the header of a new heap. */
    public HeapHeader(UUID uuid, int rank, int clusterSize, boolean service, long zoneBytes) {
        this(
                uuid,
                rank,
                clusterSize,
                service,
                zoneBytes,
                Math.min(MAX_METADATA_BYTES, Math.ceilDiv(zoneBytes / 4, ZONE_ALIGNMENT) * ZONE_ALIGNMENT));
    }

    /**
     * Parses the first page of a heap.
     *
     * @param words gives the long at an offset
     * @param name what to call the heap in an error
     */
    public static HeapHeader read(LongUnaryOperator words, String name) {
        if (words.applyAsLong(0) != MAGIC) {
            throw new PgasException(name + " is not a pgas heap; move it away, or choose another PGAS_DIR");
        }
        long version = words.applyAsLong(VERSION);
        long features = words.applyAsLong(FEATURES);
        if (version != FORMAT || (features & ~MARKED) != 0) {
            throw new PgasException(name + " has heap format " + version + " with features " + features
                    + ", but this release reads format " + FORMAT + " with features " + MARKED
                    + "; run the release that wrote it");
        }
        long rank = words.applyAsLong(RANK);
        long size = words.applyAsLong(CLUSTER_SIZE);
        long zoneBytes = words.applyAsLong(ZONE_BYTES);
        long metadataBytes = words.applyAsLong(METADATA_BYTES);
        long service = words.applyAsLong(SERVICE);
        if (rank < 0
                || rank >= (service == 1 ? PointerLayout.MAX_RANKS : size)
                || size < 1
                || size > PointerLayout.MAX_RANKS
                || service >>> 1 != 0
                || zoneBytes <= 0
                || zoneBytes > MAX_ZONE_BYTES
                || zoneBytes % ZONE_UNIT != 0
                || metadataBytes <= 0
                || metadataBytes > MAX_METADATA_BYTES
                || metadataBytes % ZONE_ALIGNMENT != 0) {
            throw new PgasException(name + " has a damaged header; restore it from a copy, or remove it");
        }
        UUID uuid = new UUID(words.applyAsLong(UUID_HIGH), words.applyAsLong(UUID_LOW));
        return new HeapHeader(uuid, (int) rank, (int) size, service == 1, zoneBytes, metadataBytes);
    }

    HeapHeader withZoneBytes(long bytes) {
        return new HeapHeader(uuid, rank, clusterSize, service, bytes, metadataBytes);
    }

    /** Formats memory that is all holes, apart from its first {@link #CONTROL_BYTES}. */
    public void format(Memory memory, long limit) {
        memory.putLongPlain(0, MAGIC);
        memory.putLongPlain(UUID_HIGH, uuid.getMostSignificantBits());
        memory.putLongPlain(UUID_LOW, uuid.getLeastSignificantBits());
        memory.putLongPlain(RANK, rank);
        memory.putLongPlain(CLUSTER_SIZE, clusterSize);
        memory.putLongPlain(SERVICE, service ? 1 : 0);
        memory.putLongPlain(ZONE_BYTES, zoneBytes);
        memory.putLongPlain(METADATA_BYTES, metadataBytes);
        memory.putLongPlain(INCARNATION, 1);
        memory.putLongPlain(LIMIT, limit);
        memory.putLongPlain(RESERVED, CONTROL_BYTES);
        memory.putLongPlain(METADATA_TOP, metadataZone().start());
        memory.reserveForJoining(poolZone().start(), PAGE_BYTES);
        AccessGuards.provide(
                memory, new MetadataZone(memory, metadataZone()), service ? AccessGuards.MOST_PROVIDED : clusterSize);
        memory.putLongVolatile(VERSION, FORMAT);
    }

    Zone metadataZone() {
        return new Zone(ZONES, metadataBytes);
    }

    Zone segmentZone() {
        return new Zone(poolZone().end(), zoneBytes);
    }

    public Zone poolZone() {
        return new Zone(metadataZone().end(), zoneBytes);
    }

    public long fileBytes() {
        return segmentZone().end();
    }
}

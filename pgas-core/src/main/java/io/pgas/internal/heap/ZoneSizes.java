package io.pgas.internal.heap;

import io.pgas.internal.linux.AddressSpace;

/**
 * Chooses how many addresses a heap takes. They follow its limit, with slack for the gaps that allocation leaves, as far as a
 * process can then still map the heaps of all ranks.
 */
public final class ZoneSizes {
    /** A heap's limit, unless it is set or something allows less. */
    public static final long DEFAULT_LIMIT = 64L << 30;

    private static final long MIB = 1 << 20;

    /** What the pools' bookkeeping takes of their zone, and a few extents. */
    private static final long BOOKKEEPING = 16 * MIB;

    /** A zone is so many times its limit, but its slack is at most this much, or a quarter of the limit. */
    private static final int SLACK_FACTOR = 4;

    private static final long MUCH_SLACK = 4L << 30;

    /** A service's limit can be raised this far while processes have its heap mapped. */
    private static final long LEAST_SERVICE_ZONE = 1L << 30;

    /** Heaps take 2.25 zones each, and leave half of a limited address space to the JVM. */
    private static final int ADDRESSES_PER_ZONE_BYTE = 5;

    private ZoneSizes() {}

    /** Returns the zone size for a heap with that limit. */
    public static long forLimit(long limit, int clusterSize, boolean service) {
        long roomy = limit + Math.min((SLACK_FACTOR - 1) * limit, Math.max(MUCH_SLACK, limit / 4)) + BOOKKEEPING;
        long wanted = service ? Math.max(roomy, LEAST_SERVICE_ZONE) : roomy;
        long bytes = Math.max(limit + BOOKKEEPING, Math.min(wanted, largest(clusterSize)));
        return Math.ceilDiv(bytes, HeapHeader.ZONE_ALIGNMENT) * HeapHeader.ZONE_ALIGNMENT;
    }

    /** Returns the limit of a heap for which none is set, if addresses alone decided. */
    public static long defaultLimit(int clusterSize) {
        long limit = Math.min(DEFAULT_LIMIT, Long.highestOneBit(HeapHeader.MAX_ZONE_BYTES / clusterSize));
        return Math.clamp((largestUnderLimit(clusterSize) - BOOKKEEPING) & -MIB, MIB, limit);
    }

    /** Returns a limit with which one process has room for so many mappings of heaps, with all their slack. */
    public static long limitForMappings(int mappings) {
        return Math.max(MIB, (largest(mappings) - BOOKKEEPING) / SLACK_FACTOR & -MIB);
    }

    /** Returns the most that can be stored in zones of that size. */
    public static long mostStored(long zoneBytes) {
        return Math.max(MIB, zoneBytes - BOOKKEEPING);
    }

    private static long largest(int mappings) {
        return Math.min(HeapHeader.MAX_ZONE_BYTES / mappings, largestUnderLimit(mappings));
    }

    private static long largestUnderLimit(int mappings) {
        return AddressSpace.freeBytes() / ADDRESSES_PER_ZONE_BYTE / mappings;
    }
}

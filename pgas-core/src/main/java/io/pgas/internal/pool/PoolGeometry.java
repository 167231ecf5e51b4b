package io.pgas.internal.pool;

/**
 * The sizes by which a heap's pools are laid out. Every mapper of a heap must use the same ones.
 *
 * @param extentBytes the size of a full-grown slab: a power of two, from one page to 512
 * @param slabBlocks the most blocks in a slab
 * @param retireBatch how many blocks a guard collects before it scans the hazards: 1 to 24
 * @param guardsPerPage 1 to 8
 * @param firstGuardPages how many pages of guards are set aside with the first pool, for use on a full heap
 * @param permanentPages how many pages can hold guards and the cell table: at most 2048
 */
public record PoolGeometry(
        int extentBytes, int slabBlocks, int retireBatch, int guardsPerPage, int firstGuardPages, int permanentPages) {
    /** Part of the stored format. An extent is one huge page. */
    public static final PoolGeometry STANDARD = new PoolGeometry(2 << 20, 1 << 16, 24, 8, 4, 2047);

    /** Makes rare paths common, for tests: two blocks a slab, instant reuse, two guards at first. */
    public static final PoolGeometry TINY = new PoolGeometry(4096, 2, 1, 2, 1, 15);
}

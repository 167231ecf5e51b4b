package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;

/**
 * The first page of the pool zone, and the permanent pages that follow it. All zero is a valid, empty state.
 *
 * <pre>
 * zone       | root page | permanent pages | cells ...
 *
 * root page     0  the last serial number given to a pool
 *               8  the token of the anchor pool, or 0
 *              64  one bit per permanent page: claimed
 *             512  384 ints: the pages of guards, as page numbers within the zone, or 0
 *            2048  512 ints: the pages of the cell table, likewise
 * </pre>
 *
 * <p>A page is claimed, reserved and only then entered in a directory, by CAS. So nobody waits for a rival, and a caller
 * that dies midway leaks one page. An entered page is never released: it can be read without any protection.
 */
final class RootPage {
    /** A list of permanent pages that is filled from its start. */
    enum Directory {
        GUARDS(512, 384),
        CELLS(2048, 512);

        private final int offset;
        final int capacity;

        Directory(int offset, int capacity) {
            this.offset = offset;
            this.capacity = capacity;
        }
    }

    private static final int SERIAL = 0;
    private static final int ANCHOR = 8;
    private static final int CLAIMS = 64;

    private final Memory memory;
    private final long base;
    private final int permanentPages;

    RootPage(Memory memory, Zone zone, PoolGeometry geometry) {
        this.memory = memory;
        this.base = zone.start();
        this.permanentPages = geometry.permanentPages();
    }

    long firstCellAddress() {
        return pageAddress(1 + permanentPages);
    }

    long nextSerial() {
        return memory.getAndAddLong(base + SERIAL, 1) + 1;
    }

    long anchorAddress() {
        return base + ANCHOR;
    }

    /** Returns the address of a directory's page, or 0 if there is none. */
    long page(Directory directory, int index) {
        int number = index < directory.capacity ? memory.getIntVolatile(entry(directory, index)) : 0;
        return number == 0 ? 0 : pageAddress(number);
    }

    /** Makes sure that a directory's page exists. */
    void ensurePage(Directory directory, int index) {
        if (page(directory, index) != 0) {
            return;
        }
        int claimed = claimPage();
        long address = pageAddress(1 + claimed);
        try {
            memory.reserve(address, Memory.PAGE_BYTES);
        } catch (OutOfGlobalMemoryException full) {
            unclaimPage(claimed);
            throw full;
        }
        if (memory.compareAndExchangeInt(entry(directory, index), 0, 1 + claimed) != 0) {
            memory.release(address, Memory.PAGE_BYTES);
            unclaimPage(claimed);
        }
    }

    private int claimPage() {
        for (int page = 0; page < permanentPages; page++) {
            long bit = 1L << page;
            long word = claimWord(page);
            if ((memory.getLongVolatile(word) & bit) == 0 && (memory.getAndBitwiseOrLong(word, bit) & bit) == 0) {
                return page;
            }
        }
        throw new OutOfGlobalMemoryException(
                "all " + permanentPages + " pages for the bookkeeping of this heap's pools are in use");
    }

    private void unclaimPage(int page) {
        memory.getAndBitwiseAndLong(claimWord(page), ~(1L << page));
    }

    private long claimWord(int page) {
        return base + CLAIMS + (long) (page / Long.SIZE) * Long.BYTES;
    }

    private long entry(Directory directory, int index) {
        return base + directory.offset + (long) index * Integer.BYTES;
    }

    private long pageAddress(int number) {
        return base + (long) number * Memory.PAGE_BYTES;
    }
}

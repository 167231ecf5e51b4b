package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.Backing;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The first page of the pool zone, and the permanent pages that follow it. All zero is a valid, empty state.
 *
 * <pre>
 * zone       | root page | permanent pages | extents ...
 *
 * root page     0  the last serial number given to a pool
 *               8  the token of the anchor pool, or 0
 *              16  the mapper that is sweeping, or 0
 *              24  how many attempts to add a permanent page have begun
 *              32  how many guards and sweeps have been taken over from the dead
 *              40  that number plus one, as of the last complete sweep; 0 before the first
 *              48  how often a structure has asked for {@link Upkeep}
 *              64  one bit per permanent page: claimed
 *             512  384 ints: the pages of guards, as page numbers within the zone, or 0
 *            2048  256 ints: the pages of the extents' states, likewise
 *            3072  16 {@linkplain Pool#versionAddress versions}, a cache line apart, which pools share by their serial numbers
 * </pre>
 *
 * <p>A page is claimed, reserved and only then entered in a directory, by CAS. So nobody waits for a rival, and a caller
 * that dies midway leaks one page, until {@link #salvagePages}. An entered page is never released: it can be read without
 * any protection.
 */
final class RootPage {
    /** A list of permanent pages that is filled from its start. */
    enum Directory {
        GUARDS(512, 384),
        CELLS(2048, 256);

        private final int offset;
        final int capacity;

        Directory(int offset, int capacity) {
            this.offset = offset;
            this.capacity = capacity;
        }
    }

    private static final int SERIAL = 0;
    private static final int ANCHOR = 8;
    private static final int SWEEPER = 16;
    private static final int ATTEMPTS = 24;
    private static final int TAKEOVERS = 32;
    private static final int SWEPT_TAKEOVERS = 40;
    private static final int UPKEEP_REQUESTS = 48;
    private static final int CLAIMS = 64;
    private static final int VERSIONS = 3072;
    private static final int VERSION_STRIPES = 16;
    private static final int CACHE_LINE = 64;

    private final Memory memory;
    private final long base;
    private final int permanentPages;
    private final AtomicInteger ownAttempts = new AtomicInteger();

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

    long versionAddress(int serial) {
        return base + VERSIONS + (long) (serial % VERSION_STRIPES) * CACHE_LINE;
    }

    /** Comes between the unlinking of a block of the pool with that serial number and its reuse or release. */
    void advanceVersion(int serial) {
        memory.getAndAddLong(versionAddress(serial), 1);
    }

    long anchorAddress() {
        return base + ANCHOR;
    }

    long upkeepRequestsAddress() {
        return base + UPKEEP_REQUESTS;
    }

    long sweeperAddress() {
        return base + SWEEPER;
    }

    /** Notes that a mapper has died in an operation or a sweep, so that blocks may have leaked. */
    void countTakeover() {
        memory.getAndAddLong(base + TAKEOVERS, 1);
    }

    long takeovers() {
        return memory.getLongVolatile(base + TAKEOVERS);
    }

    /** Tells whether a complete sweep has begun since the last of so many takeovers. */
    boolean isSweptAfter(long takeovers) {
        return memory.getLongVolatile(base + SWEPT_TAKEOVERS) == takeovers + 1;
    }

    void setSweptAfter(long takeovers) {
        memory.putLongVolatile(base + SWEPT_TAKEOVERS, takeovers + 1);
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
        ownAttempts.incrementAndGet();
        try {
            memory.getAndAddLong(base + ATTEMPTS, 1);
            addPage(directory, index);
        } finally {
            ownAttempts.decrementAndGet();
        }
    }

    /**
     * Gives back the pages that are claimed but in no directory, and returns how many. A claim does not name its maker, so
     * this does nothing while another process maps the heap. The caller is the heap's one sweeper.
     */
    int salvagePages() {
        long attempts = memory.getLongVolatile(base + ATTEMPTS);
        if (!memory.isAlone() || ownAttempts.get() != 0) {
            return 0;
        }
        long[] claims = new long[Math.ceilDiv(permanentPages, Long.SIZE)];
        for (int word = 0; word < claims.length; word++) {
            claims[word] = memory.getLongVolatile(claimWord(word * Long.SIZE));
        }
        BitSet orphans = BitSet.valueOf(claims);
        for (Directory directory : Directory.values()) {
            for (int index = 0; page(directory, index) != 0; index++) {
                orphans.clear(memory.getIntVolatile(entry(directory, index)) - 1);
            }
        }
        if (memory.getLongVolatile(base + ATTEMPTS) != attempts) {
            return 0;
        }
        orphans.stream().forEach(page -> {
            memory.discard(pageAddress(1 + page), Memory.PAGE_BYTES);
            unclaimPage(page);
        });
        return orphans.cardinality();
    }

    /** Checks a stored heap's directories: each is filled from its start, with claimed pages that no other entry has. */
    void check() {
        BitSet entered = new BitSet();
        for (Directory directory : Directory.values()) {
            boolean hasEnded = false;
            for (int index = 0; index < directory.capacity; index++) {
                int page = memory.getIntVolatile(entry(directory, index)) - 1;
                if (page == -1) {
                    hasEnded = true;
                    continue;
                }
                Damage.require(
                        !hasEnded
                                && page >= 0
                                && page < permanentPages
                                && (memory.getLongVolatile(claimWord(page)) & 1L << page) != 0
                                && !entered.get(page),
                        "the pools' root names a page that was never given to it");
                entered.set(page);
            }
        }
    }

    /** Backs the root and the pages in its directories, and gives back any other permanent page that has come to be backed. */
    void restorePages(Backing backing) {
        backing.back(base, Memory.PAGE_BYTES);
        for (Directory directory : Directory.values()) {
            for (int index = 0; page(directory, index) != 0; index++) {
                backing.back(page(directory, index), Memory.PAGE_BYTES);
            }
        }
        long address = backing.nextBacked(pageAddress(1));
        for (; address < firstCellAddress(); address = backing.nextBacked(address + Memory.PAGE_BYTES)) {
            int page = (int) ((address - pageAddress(1)) / Memory.PAGE_BYTES);
            if (tryToClaim(page)) {
                memory.discard(pageAddress(1 + page), Memory.PAGE_BYTES);
                unclaimPage(page);
            }
        }
    }

    private void addPage(Directory directory, int index) {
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
            if (tryToClaim(page)) {
                return page;
            }
        }
        throw new OutOfGlobalMemoryException(
                "all " + permanentPages + " pages for the bookkeeping of this heap's pools are in use");
    }

    private boolean tryToClaim(int page) {
        long bit = 1L << page;
        long word = claimWord(page);
        return (memory.getLongVolatile(word) & bit) == 0 && (memory.getAndBitwiseOrLong(word, bit) & bit) == 0;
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

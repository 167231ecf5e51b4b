package io.pgas.internal.pool;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.pool.RootPage.Directory;

/**
 * Keeps a {@link CellState} for each cell of the zone, and finds the cell of an address.
 *
 * <p>The zone is a row of equal <i>extents</i>. An extent is one cell until it is <i>split</i>, which is for good. Then each of
 * its pages is a cell, except the first, which holds their states. A cell's number is that of its first page, counted from
 * the first extent. A slab or a pool's header takes a <i>run</i> of cells of one sort, and the first of them has its state.
 *
 * <p>States lie in pages that are never released, so anybody may read one at any time to learn whether its cell may be touched.
 */
final class CellTable {
    /** What a search returns if it finds no cell. */
    static final int NONE = -1;

    private static final int STATES_PER_PAGE = PAGE_BYTES / Long.BYTES;
    private static final int PAGE_SHIFT = Integer.numberOfTrailingZeros(PAGE_BYTES);

    /** Is shown the first cell of a run, and a state that it had. */
    @FunctionalInterface
    interface Visitor {
        void visit(int cell, long state);
    }

    /** Does the same, and returns true to end the search. */
    @FunctionalInterface
    interface Test {
        boolean test(int cell, long state);
    }

    final int extentPages;

    /** How many extents there can be. */
    final int capacity;

    private final Memory memory;
    private final RootPage root;
    private final long firstCell;
    private final int extentShift;

    /** The pages of extents' states that this process has looked up. They never move, so races are harmless. */
    private final long[] statePages = new long[Directory.CELLS.capacity];

    CellTable(Memory memory, Zone zone, RootPage root, PoolGeometry geometry) {
        this.memory = memory;
        this.root = root;
        this.firstCell = root.firstCellAddress();
        this.extentPages = geometry.extentBytes() / PAGE_BYTES;
        this.extentShift = Integer.numberOfTrailingZeros(extentPages);
        long end = Math.min(zone.end(), 1L << Pool.ADDRESS_BITS);
        this.capacity =
                Math.clamp((end - firstCell) / geometry.extentBytes(), 0, Directory.CELLS.capacity * STATES_PER_PAGE);
    }

    long address(int cell) {
        return firstCell + ((long) cell << PAGE_SHIFT);
    }

    int extentOf(int cell) {
        return cell >>> extentShift;
    }

    int firstCellOf(int extent) {
        return extent << extentShift;
    }

    /** Returns the number of the page that holds an address. */
    int pageOf(long address) {
        return (int) ((address - firstCell) >>> PAGE_SHIFT);
    }

    /** Tells whether a cell is a page of a split extent. */
    boolean isPage(int cell) {
        return (cell & (extentPages - 1)) != 0;
    }

    /** Returns the first cell of the run in which a block starts. For an address in no block it returns a nearby cell. */
    int cellOf(long address) {
        int page = pageOf(address);
        if (!isPage(page) || !isSplit(extentOf(page))) {
            return page & -extentPages;
        }
        long state = memory.getLongVolatile(stateAddress(page));
        if (!CellState.isTail(state)) {
            return page;
        }
        Damage.require(CellState.distance(state) < (page & (extentPages - 1)), "a run of cells has no beginning");
        return page - CellState.distance(state);
    }

    /** Returns the state of the slab that holds a block in use, through a view of the memory that may be faster. */
    long slabState(Memory view, long block) {
        int page = pageOf(block);
        int first = page & -extentPages;
        long state = view.getLongVolatile(stateAddress(first));
        if (!CellState.isSplit(state)) {
            return state;
        }
        long pageState = address(first) + (long) (page - first) * Long.BYTES;
        state = view.getLongVolatile(pageState);
        return CellState.isTail(state)
                ? view.getLongVolatile(pageState - (long) CellState.distance(state) * Long.BYTES)
                : state;
    }

    /** Tells whether an address from an untrusted source lies in an extent that has a state. */
    boolean covers(long address) {
        return address >= firstCell
                && address < end()
                && root.page(Directory.CELLS, extentOf(pageOf(address)) / STATES_PER_PAGE) != 0;
    }

    /** Returns the address after the last extent that there can be. */
    long end() {
        return address(firstCellOf(capacity));
    }

    /** Gives every extent up to this one a state. */
    void extendTo(int extent) {
        for (int page = 0; page <= extent / STATES_PER_PAGE; page++) {
            root.ensurePage(Directory.CELLS, page);
        }
    }

    /** Returns how many extents have a state. */
    int extents() {
        int pages = 0;
        while (root.page(Directory.CELLS, pages) != 0) {
            pages++;
        }
        return Math.min(capacity, pages * STATES_PER_PAGE);
    }

    /** Returns the cell, or its extent's first if that is not split. The number may be made up, within what is covered. */
    int existing(int cell) {
        return isPage(cell) && !isSplit(extentOf(cell)) ? cell & -extentPages : cell;
    }

    /** Takes a cell that exists, as each that has ever had a state does. */
    long stateAddress(int cell) {
        if (isPage(cell)) {
            return address(cell & -extentPages) + (long) (cell & (extentPages - 1)) * Long.BYTES;
        }
        int extent = extentOf(cell);
        int index = extent / STATES_PER_PAGE;
        long page = statePages[index];
        if (page == 0) {
            page = root.page(Directory.CELLS, index);
            statePages[index] = page;
        }
        return page + (long) (extent % STATES_PER_PAGE) * Long.BYTES;
    }

    long state(int cell) {
        return memory.getLongVolatile(stateAddress(cell));
    }

    boolean compareAndSetState(int cell, long expected, long state) {
        return memory.compareAndSetLong(stateAddress(cell), expected, state);
    }

    /** Clears flags of the cell's slab, and returns those that it had. */
    long clearFlags(int cell, long flags) {
        for (long state = state(cell); CellState.isSlabWith(state, flags); state = state(cell)) {
            if (compareAndSetState(cell, state, state & ~flags)) {
                return state & flags;
            }
        }
        return 0;
    }

    /** Sets a flag of the cell's slab, and tells whether that was still of this {@linkplain CellState#shape shape}. */
    boolean setFlag(int cell, long shape, long flag) {
        for (long state = state(cell); CellState.shape(state) == shape; state = state(cell)) {
            if (compareAndSetState(cell, state, state | flag)) {
                return true;
            }
        }
        return false;
    }

    /** Sets the state of a cell that the caller holds. */
    void publish(int cell, long state) {
        memory.putLongVolatile(stateAddress(cell), state);
    }

    /** Shows every run that lasts throughout the call, and perhaps others. */
    void forEach(Visitor visitor) {
        Test never = (cell, state) -> {
            visitor.visit(cell, state);
            return false;
        };
        for (int extent = 0, extents = extents(); extent < extents; extent++) {
            findIn(extent, never);
        }
    }

    /** Returns the first run that begins in an extent and passes the test, or {@link #NONE}. */
    int findIn(int extent, Test test) {
        int first = firstCellOf(extent);
        long whole = state(first);
        if (!CellState.isSplit(whole)) {
            return beginsRun(whole) && test.test(first, whole) ? first : NONE;
        }
        for (int cell = first + 1; cell < first + extentPages; ) {
            long state = state(cell);
            if (beginsRun(state) && test.test(cell, state)) {
                return cell;
            }
            cell += CellState.isSlab(state) ? Math.max(1, CellState.pages(state)) : 1;
        }
        return NONE;
    }

    boolean isSplit(int extent) {
        return CellState.isSplit(state(firstCellOf(extent)));
    }

    /** Returns how many pages each cell of a run that begins here has. */
    int stride(int cell) {
        return isPage(cell) ? 1 : extentPages;
    }

    /** Returns the cell after a run of so many pages. */
    int endOfRun(int cell, int pages) {
        return cell + Math.ceilDiv(pages, stride(cell)) * stride(cell);
    }

    /** Returns the cell after as much of a run as has been claimed. */
    int endOfClaim(int cell, int pages) {
        int limit = isPage(cell) ? firstCellOf(extentOf(cell) + 1) : firstCellOf(extents());
        int end = cell + stride(cell);
        while (end < Math.min(limit, endOfRun(cell, pages)) && state(end) == CellState.tail(end - cell)) {
            end += stride(cell);
        }
        return end;
    }

    private static boolean beginsRun(long state) {
        return state != CellState.FREE && !CellState.isTail(state);
    }
}

package io.pgas;

/**
 * The extents of a {@link GlobalArray}, and how it is laid out over the ranks. Immutable. An array of one dimension counts
 * as a single row.
 */
public final class ArrayShape {
    /** More than 1,024 ranks can hold, and little enough for all arithmetic on indexes to fit a long. */
    private static final long MOST_ELEMENTS = 1L << 44;

    private static final int WIDEST_HALO = 1 << 16;

    private final int dimensions;
    private final long rows;
    private final long columns;
    private final int halo;
    private final boolean periodic;
    private final int gridRows;

    private ArrayShape(int dimensions, long rows, long columns, int halo, boolean periodic, int gridRows) {
        if (rows < 0 || columns < 0 || Math.max(rows, 1) > MOST_ELEMENTS / Math.max(columns, 1)) {
            throw new IllegalArgumentException("an array cannot have " + (dimensions == 1 ? "" : rows + " x ") + columns
                    + " elements; no extent may be negative, and the most is " + MOST_ELEMENTS);
        }
        if (halo < 0 || halo > WIDEST_HALO) {
            throw new IllegalArgumentException("a halo is 0 to " + WIDEST_HALO + " elements wide, not " + halo);
        }
        if (periodic && halo > (dimensions == 1 ? columns : Math.min(rows, columns))) {
            throw new IllegalArgumentException(
                    "a periodic halo of " + halo + " would go round the array more than once; make it narrower");
        }
        this.dimensions = dimensions;
        this.rows = rows;
        this.columns = columns;
        this.halo = halo;
        this.periodic = periodic;
        this.gridRows = gridRows;
    }

    /**
     * Returns the shape of one dimension.
     *
     * @throws IllegalArgumentException unless {@code length} is from 0 to 2<sup>44</sup>
     */
    public static ArrayShape of(long length) {
        return new ArrayShape(1, 1, length, 0, false, 1);
    }

    /**
     * Returns the shape of two dimensions. The ranks form the grid that gives their blocks the shortest edges.
     *
     * @throws IllegalArgumentException if an extent is negative, or there are over 2<sup>44</sup> elements
     */
    public static ArrayShape of(long rows, long columns) {
        return new ArrayShape(2, rows, columns, 0, false, 0);
    }

    /**
     * Returns this shape with a halo: {@code width} more elements on each side of every rank's block, in each dimension.
     * Where the halo lies beyond the array's edge, {@link GlobalArray#exchangeHalo} leaves it alone.
     *
     * @throws IllegalArgumentException unless {@code width} is from 0 to 65,536
     */
    public ArrayShape withHalo(int width) {
        return new ArrayShape(dimensions, rows, columns, width, false, gridRows);
    }

    /**
     * Does what {@link #withHalo} does, but beyond an edge the halo mirrors the elements at the opposite edge.
     *
     * @throws IllegalArgumentException if {@code width} is also greater than an extent
     */
    public ArrayShape withPeriodicHalo(int width) {
        return new ArrayShape(dimensions, rows, columns, width, true, gridRows);
    }

    /**
     * Returns this shape on a grid of ranks with so many rows, which must divide the number of ranks. With as many as
     * there are ranks, each rank has whole rows; with 1, whole columns.
     *
     * @throws IllegalArgumentException if {@code count} is below 1, or this has one dimension
     */
    public ArrayShape withGridRows(int count) {
        if (count < 1 || dimensions == 1) {
            throw new IllegalArgumentException("cannot lay " + this + " out on " + count
                    + " rows of ranks; that takes two dimensions and at least one row");
        }
        return new ArrayShape(dimensions, rows, columns, halo, periodic, count);
    }

    /** Returns 1 or 2. */
    public int dimensions() {
        return dimensions;
    }

    /** Returns the number of rows, which is 1 in one dimension. */
    public long rows() {
        return rows;
    }

    /** Returns the number of elements in a row. */
    public long columns() {
        return columns;
    }

    /** Returns the halo's width, which is 0 if there is none. */
    public int halo() {
        return halo;
    }

    /** Tells whether the halo wraps around the array's edges. */
    public boolean isPeriodic() {
        return periodic;
    }

    /** Returns the rows of the grid of ranks, or 0 if the array is to choose. */
    public int gridRows() {
        return gridRows;
    }

    /** Gives the extents and the halo, for people. */
    @Override
    public String toString() {
        return "[" + (dimensions == 1 ? "" : rows + " x ") + columns + "]"
                + (halo == 0 ? "" : " with a " + (periodic ? "periodic " : "") + "halo of " + halo)
                + (dimensions == 1 || gridRows == 0 ? "" : " on " + gridRows + " rows of ranks");
    }
}

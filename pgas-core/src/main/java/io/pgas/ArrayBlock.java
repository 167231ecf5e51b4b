package io.pgas;

/**
 * A rectangle of a {@link GlobalArray}'s elements, in global coordinates.
 *
 * @param row its first row
 * @param column its first column
 * @param rows how many rows it has
 * @param columns how many columns it has
 */
public record ArrayBlock(long row, long column, long rows, long columns) {
    /**
     * Checks the extents.
     *
     * @throws IllegalArgumentException if one is negative
     */
    public ArrayBlock {
        if (rows < 0 || columns < 0) {
            throw new IllegalArgumentException("a block cannot have " + rows + " x " + columns + " elements");
        }
    }

    /** Returns the row after the last. */
    public long endRow() {
        return row + rows;
    }

    /** Returns the column after the last. */
    public long endColumn() {
        return column + columns;
    }

    /** Returns the number of elements. */
    public long length() {
        return Math.multiplyExact(rows, columns);
    }
}

package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import java.util.Objects;

/**
 * Which rank owns which elements, and where they lie in its part. The ranks form a grid, row by row. Of {@code n} rows or columns over
 * {@code p} ranks, the {@code k}th starts at {@code floor(k * n / p)}. A part holds its block inside its halo, row by row.
 */
public final class Distribution {
    private final ArrayShape shape;
    private final int gridRows;
    private final int gridColumns;
    private final ArrayBlock[] blocks;

    Distribution(ArrayShape shape, int ranks) {
        this.shape = shape;
        this.gridRows = shape.gridRows() == 0 ? chooseGridRows(shape, ranks) : shape.gridRows();
        if (ranks % gridRows != 0) {
            throw new IllegalArgumentException(
                    ranks + " ranks cannot form a grid of " + gridRows + " rows; choose a divisor of " + ranks);
        }
        this.gridColumns = ranks / gridRows;
        this.blocks = new ArrayBlock[ranks];
        for (int rank = 0; rank < ranks; rank++) {
            long row = start(rank / gridColumns, shape.rows(), gridRows);
            long column = start(rank % gridColumns, shape.columns(), gridColumns);
            blocks[rank] = new ArrayBlock(
                    row,
                    column,
                    start(rank / gridColumns + 1, shape.rows(), gridRows) - row,
                    start(rank % gridColumns + 1, shape.columns(), gridColumns) - column);
        }
    }

    public ArrayShape shape() {
        return shape;
    }

    public long length() {
        return shape.rows() * shape.columns();
    }

    public long index(long row, long column) {
        return Objects.checkIndex(row, shape.rows()) * shape.columns() + Objects.checkIndex(column, shape.columns());
    }

    public ArrayBlock block(int rank) {
        if (rank < 0 || rank >= blocks.length) {
            throw new IllegalArgumentException(
                    "the array has blocks on ranks 0 to " + (blocks.length - 1) + ", not on " + rank);
        }
        return blocks[rank];
    }

    public int owner(long index) {
        return owner(Objects.checkIndex(index, length()) / shape.columns(), index % shape.columns());
    }

    int ranks() {
        return blocks.length;
    }

    int owner(long row, long column) {
        return position(row, shape.rows(), gridRows) * gridColumns + position(column, shape.columns(), gridColumns);
    }

    /** Returns a rank's block and its halo. */
    ArrayBlock part(int rank) {
        ArrayBlock block = blocks[rank];
        long rows = shape.dimensions() == 1 ? 0 : shape.halo();
        long columns = shape.halo();
        return new ArrayBlock(
                block.row() - rows, block.column() - columns, block.rows() + 2 * rows, block.columns() + 2 * columns);
    }

    /** Returns how many elements of {@code block} come before one of them, row by row. */
    static long offset(ArrayBlock block, long row, long column) {
        return (row - block.row()) * block.columns() + (column - block.column());
    }

    static ArrayBlock intersection(ArrayBlock one, ArrayBlock other) {
        long row = Math.max(one.row(), other.row());
        long column = Math.max(one.column(), other.column());
        return new ArrayBlock(
                row,
                column,
                Math.max(0, Math.min(one.endRow(), other.endRow()) - row),
                Math.max(0, Math.min(one.endColumn(), other.endColumn()) - column));
    }

    private static long start(int position, long extent, int parts) {
        return position * extent / parts;
    }

    /** The inverse of {@link #start}. */
    private static int position(long coordinate, long extent, int parts) {
        return parts == 1 ? 0 : (int) (((coordinate + 1) * parts - 1) / extent);
    }

    /** Between equally good grids, the one with more rows wins, since the edges that it exchanges are contiguous. */
    private static int chooseGridRows(ArrayShape shape, int ranks) {
        int best = 1;
        long shortest = Long.MAX_VALUE;
        for (int rows = 1; rows <= ranks; rows++) {
            long edges = shape.rows() * (ranks / rows) + shape.columns() * rows;
            if (ranks % rows == 0 && edges <= shortest) {
                best = rows;
                shortest = edges;
            }
        }
        return best;
    }
}

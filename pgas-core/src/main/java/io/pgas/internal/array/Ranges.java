package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Strides;
import io.pgas.Transfers;
import io.pgas.internal.rma.AbstractTransfers;
import io.pgas.internal.rma.Updates;
import io.pgas.internal.route.PartialWork;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Transfers of an array's ranges and blocks, as one strided transfer for each owner of each rectangle. */
public final class Ranges {
    /** A rectangle with one owner, and the local memory that starts at its first element. */
    private record Piece(GlobalPtr pointer, Span local, Strides strides) {}

    private final GlobalMemory memory;
    private final Parts parts;
    private final Distribution distribution;

    Ranges(GlobalMemory memory, Parts parts) {
        this.memory = memory;
        this.parts = parts;
        this.distribution = parts.distribution();
    }

    /** Starts transfers together, waits for all of them, and throws the first failure. */
    static void complete(GlobalMemory memory, Consumer<Transfers> transfers) {
        try {
            memory.nonBlocking().track(transfers).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    /** Returns the failure of a write to many elements, which is not safe to repeat even if the part for the lost rank is. */
    static RankUnavailableException partlyWritten(RankUnavailableException lost) {
        return PartialWork.failure(
                lost, "was unavailable during a write to many elements of an array (" + lost.getMessage() + ")");
    }

    public void get(long index, Span into) {
        get(split(index, into), into);
    }

    public void get(ArrayBlock block, Span into) {
        get(split(block, into), into);
    }

    public void put(long index, Span from) {
        put(split(index, from));
    }

    public void put(ArrayBlock block, Span from) {
        put(split(block, from));
    }

    public void accumulate(long index, Reduction reduction, Span operands) {
        accumulate(split(index, operands), reduction);
    }

    public void accumulate(ArrayBlock block, Reduction reduction, Span operands) {
        accumulate(split(block, operands), reduction);
    }

    private void get(List<Piece> pieces, Span into) {
        Consumer<Transfers> gets =
                transfers -> pieces.forEach(piece -> transfers.get(piece.pointer, piece.local, piece.strides));
        if (pieces.size() == 1 || AbstractTransfers.isConfined(into.segment())) {
            gets.accept(memory);
        } else {
            complete(memory, gets);
        }
    }

    private void put(List<Piece> pieces) {
        write(transfers -> pieces.forEach(piece -> transfers.put(piece.pointer, piece.local, piece.strides)));
    }

    private void accumulate(List<Piece> pieces, Reduction reduction) {
        // Refuses a reduction that the type lacks, even for an empty range.
        Updates.of(parts.element().carrier(), reduction);
        long elementBytes = parts.element().byteSize();
        write(transfers -> {
            for (Piece piece : pieces) {
                Strides strides = piece.strides;
                for (long row = 0; row < strides.blocks(); row++) {
                    transfers.accumulate(
                            piece.pointer.plus(row * strides.remoteStride() * elementBytes),
                            reduction,
                            piece.local.slice(row * strides.localStride(), strides.blockLength()));
                }
            }
        });
    }

    private void write(Consumer<Transfers> writes) {
        try {
            complete(memory, writes);
        } catch (RankUnavailableException lost) {
            throw partlyWritten(lost);
        }
    }

    /** A range is at most three rectangles: the end of a row, whole rows, and the start of a row. */
    private List<Piece> split(long index, Span span) {
        parts.checkSpan(span, span.length());
        Objects.checkFromIndexSize(index, span.length(), distribution.length());
        long columns = distribution.shape().columns();
        List<Piece> pieces = new ArrayList<>();
        for (long done = 0; done < span.length(); ) {
            long left = span.length() - done;
            long row = (index + done) / columns;
            long column = (index + done) % columns;
            ArrayBlock block = column == 0 && left >= columns
                    ? new ArrayBlock(row, 0, left / columns, columns)
                    : new ArrayBlock(row, column, 1, Math.min(left, columns - column));
            pieces.addAll(split(block, span.slice(done, block.length())));
            done += block.length();
        }
        return pieces;
    }

    private List<Piece> split(ArrayBlock block, Span span) {
        Objects.checkFromIndexSize(
                block.row(), block.rows(), distribution.shape().rows());
        Objects.checkFromIndexSize(
                block.column(), block.columns(), distribution.shape().columns());
        parts.checkSpan(span, block.length());
        List<Piece> pieces = new ArrayList<>();
        for (long row = block.row(); block.columns() > 0 && row < block.endRow(); ) {
            long nextRow = row;
            for (long column = block.column(); column < block.endColumn(); ) {
                int owner = distribution.owner(row, column);
                ArrayBlock shared = Distribution.intersection(block, distribution.block(owner));
                long offset = Distribution.offset(block, row, column);
                pieces.add(new Piece(
                        new GlobalPtr(parts.locate(owner, row, column)),
                        span.slice(offset, span.length() - offset),
                        strides(shared, block.columns(), parts.stride(owner))));
                column = shared.endColumn();
                nextRow = shared.endRow();
            }
            row = nextRow;
        }
        return pieces;
    }

    /** Rows that follow each other on both sides are one run. */
    private static Strides strides(ArrayBlock block, long localStride, long remoteStride) {
        return localStride == block.columns() && remoteStride == block.columns()
                ? new Strides(1, block.length(), block.length(), block.length())
                : new Strides(block.rows(), block.columns(), localStride, remoteStride);
    }
}

package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.GlobalPtr;
import io.pgas.Span;
import io.pgas.Window;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/**
 * The addresses of an array's elements in its window.
 *
 * <pre>
 * part:  the block inside its halo, row by row; padding to 8 bytes; with a halo, a long for each rank's signals
 * </pre>
 */
final class Parts {
    private final Distribution distribution;
    private final ValueLayout element;
    private final Window window;
    private final long elementBytes;
    private final long length;
    private final long columns;

    /** By rank, the bits of the pointer that row 0 and column 0 would have if its part reached that far. */
    private final long[] origins;

    private final long[] strides;

    Parts(Distribution distribution, ValueLayout element, Window window) {
        this.distribution = distribution;
        this.element = element;
        this.window = window;
        this.elementBytes = element.byteSize();
        this.length = distribution.length();
        this.columns = distribution.shape().columns();
        this.origins = new long[distribution.ranks()];
        this.strides = new long[origins.length];
        for (int rank = 0; rank < origins.length; rank++) {
            ArrayBlock part = distribution.part(rank);
            origins[rank] = window.pointer(rank).bits() + Distribution.offset(part, 0, 0) * elementBytes;
            strides[rank] = part.columns();
        }
    }

    static long bytes(Distribution distribution, ValueLayout element, int rank) {
        long signals = distribution.shape().halo() == 0 ? 0 : distribution.ranks();
        return (Math.ceilDiv(distribution.part(rank).length() * element.byteSize(), Long.BYTES) + signals) * Long.BYTES;
    }

    Distribution distribution() {
        return distribution;
    }

    ValueLayout element() {
        return element;
    }

    /** Returns the bits of the pointer to an element in its owner's part. */
    long locate(long index) {
        Objects.checkIndex(index, length);
        long row = length == columns ? 0 : index / columns;
        long column = index - row * columns;
        return locate(distribution.owner(row, column), row, column);
    }

    /** Returns the bits of the pointer to an element of a rank's block or halo. */
    long locate(int rank, long row, long column) {
        return origins[rank] + (row * strides[rank] + column) * elementBytes;
    }

    long stride(int rank) {
        return strides[rank];
    }

    /** Returns the long in the part of {@code rank} that {@code sender} signals. */
    GlobalPtr signal(int rank, int sender) {
        return window.pointer(rank).plus(window.byteSize(rank) - (sender + 1L) * Long.BYTES);
    }

    /** Refuses a span that does not have so many elements of the array's type. */
    void checkSpan(Span span, long count) {
        if (span.element().carrier() != element.carrier() || span.length() != count) {
            throw new IllegalArgumentException(
                    "this call needs a span of " + element.carrier() + "[" + count + "], not " + span);
        }
    }
}

package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.GlobalPtr;
import io.pgas.MemoryView;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Window;
import io.pgas.internal.rma.IndexedTransfer;
import io.pgas.internal.rma.Updates;
import io.pgas.internal.runtime.RoutedMemory;
import io.pgas.internal.runtime.RunningRank;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/** One rank's handle on an array of any element type. An element travels as the bits of a long, sign-extended if it is shorter. */
public final class DistributedArray {
    /** Room for the description of any type and shape. */
    private static final int DESCRIPTION_BYTES = 128;

    private final RunningRank host;
    private final RoutedMemory memory;
    private final Window window;
    private final Parts parts;
    private final Class<?> type;
    private final boolean isWide;
    private final ArrayBlock ownBlock;
    private final ArrayBlock ownPart;
    private final MemoryView view;
    private final MemorySegment local;
    private final Ranges ranges;
    private final HaloExchange halo;
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean closed;

    private DistributedArray(Pgas pgas, Window window, Parts parts) {
        ValueLayout element = parts.element();
        this.host = (RunningRank) pgas;
        this.memory = (RoutedMemory) host.memory();
        this.window = window;
        this.parts = parts;
        this.type = element.carrier();
        this.isWide = element.byteSize() == Long.BYTES;
        this.ownBlock = parts.distribution().block(pgas.rank());
        this.ownPart = parts.distribution().part(pgas.rank());
        this.view = memory.view(window.pointer(pgas.rank()));
        this.local = view.segment().asSlice(0, ownPart.length() * element.byteSize());
        this.ranges = new Ranges(memory, parts);
        this.halo = new HaloExchange(memory, parts, pgas.rank(), Span.of(local, element));
    }

    public static DistributedArray create(Pgas pgas, ValueLayout element, ArrayShape shape) {
        requireAgreement(pgas, element.carrier().getName() + shape);
        Distribution distribution = new Distribution(shape, pgas.size());
        Window window = pgas.createWindow(Parts.bytes(distribution, element, pgas.rank()));
        return new DistributedArray(pgas, window, new Parts(distribution, element, window));
    }

    public Distribution distribution() {
        return parts.distribution();
    }

    public GlobalPtr pointer(long index) {
        return new GlobalPtr(parts.locate(index));
    }

    public ArrayBlock localBlock() {
        return ownBlock;
    }

    public MemorySegment local() {
        checkOpen();
        return local;
    }

    public long localStride() {
        return ownPart.columns();
    }

    public long localIndex(long row, long column) {
        if (row < ownPart.row()
                || row >= ownPart.endRow()
                || column < ownPart.column()
                || column >= ownPart.endColumn()) {
            throw new IndexOutOfBoundsException(
                    "row " + row + ", column " + column + " is not in this rank's block and halo, " + ownPart);
        }
        return Distribution.offset(ownPart, row, column);
    }

    public long get(long index) {
        checkOpen();
        return isWide ? memory.getLong(pointer(index)) : memory.getInt(pointer(index));
    }

    public long getAndAccumulate(long index, Reduction reduction, long operand) {
        checkOpen();
        return memory.getAndAccumulateBits(type, pointer(index), reduction, operand);
    }

    public boolean compareAndSet(long index, long expected, long value) {
        checkOpen();
        return isWide
                ? memory.compareAndSetLong(pointer(index), expected, value)
                : memory.compareAndSetInt(pointer(index), (int) expected, (int) value);
    }

    public Ranges ranges() {
        checkOpen();
        return ranges;
    }

    public void gather(long[] indexes, Span into) {
        if (into.segment().isReadOnly()) {
            throw new IllegalArgumentException("the destination is read-only");
        }
        transfer(Updates.of(type, Reduction.REPLACE) | IndexedTransfer.READ, indexes, into);
    }

    public void accumulate(long[] indexes, Reduction reduction, Span operands) {
        transfer(Updates.of(type, reduction), indexes, operands);
    }

    public void exchangeHalo() {
        checkOpen();
        halo.run();
    }

    /** An earlier close that is still under way, such as that of remote functions, may have code running that uses the array. */
    public void close() {
        if (closing.compareAndSet(false, true)) {
            try (window) {
                host.closeWindow(() -> {
                    closed = true;
                    view.close();
                });
            }
        }
    }

    private void transfer(int operation, long[] indexes, Span values) {
        checkOpen();
        parts.checkSpan(values, indexes.length);
        long length = parts.distribution().length();
        // The first batch is checked as it is located.
        for (int at = IndexedTransfer.MOST_ELEMENTS; at < indexes.length; at++) {
            Objects.checkIndex(indexes[at], length);
        }
        for (int done = 0; done < indexes.length; ) {
            long[] pointers = new long[Math.min(IndexedTransfer.MOST_ELEMENTS, indexes.length - done)];
            for (int at = 0; at < pointers.length; at++) {
                pointers[at] = parts.locate(indexes[done + at]);
            }
            memory.indexed(
                    host.size(),
                    operation,
                    pointers,
                    values.slice(done, pointers.length).segment());
            done += pointers.length;
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the array is closed");
        }
    }

    /** Ranks with different ideas of the layout would quietly use each other's wrong elements. */
    private static void requireAgreement(Pgas pgas, String description) {
        byte[] own = Arrays.copyOf(description.getBytes(StandardCharsets.US_ASCII), DESCRIPTION_BYTES);
        byte[] all = new byte[pgas.size() * DESCRIPTION_BYTES];
        pgas.allGather(Span.of(own), Span.of(all));
        for (int rank = 0; rank < pgas.size(); rank++) {
            String other =
                    new String(all, rank * DESCRIPTION_BYTES, DESCRIPTION_BYTES, StandardCharsets.US_ASCII).trim();
            if (!other.equals(description)) {
                throw new IllegalArgumentException("rank " + pgas.rank() + " creates an array of " + description
                        + ", but rank " + rank + " one of " + other + "; all must ask for the same");
            }
        }
    }
}

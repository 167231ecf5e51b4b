package io.pgas.internal.array;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.Communicator;
import io.pgas.GlobalPtr;
import io.pgas.MemoryView;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.internal.rma.IndexedTransfer;
import io.pgas.internal.rma.Updates;
import io.pgas.internal.runtime.RoutedMemory;
import io.pgas.internal.window.OpenWindow;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's handle on an array of any element type. An element travels as the bits of a long, sign-extended if it is shorter. */
public final class DistributedArray {
    /** Room for the description of any type and shape. */
    private static final int DESCRIPTION_BYTES = 128;

    private final RoutedMemory memory;
    private final OpenWindow window;
    private final Parts parts;
    private final Class<?> type;
    private final boolean isWide;

    /** One more than the greatest number that an owner has in the cluster. */
    private final int clusterRanks;

    private final ArrayBlock ownBlock;
    private final ArrayBlock ownPart;
    private final MemoryView view;
    private final MemorySegment local;
    private final Ranges ranges;
    private final HaloExchange halo;

    /** Kept between calls, since touching fresh pages of the Java heap costs more than the updates. Null while a thread has it. */
    private final AtomicReference<@Nullable IndexedTransfer> spareBatch = new AtomicReference<>();

    private volatile boolean closed;

    private DistributedArray(Communicator group, OpenWindow window, Parts parts) {
        ValueLayout element = parts.element();
        this.memory = (RoutedMemory) window.memory();
        this.window = window;
        this.parts = parts;
        this.type = element.carrier();
        this.isWide = element.byteSize() == Long.BYTES;
        this.clusterRanks = 1
                + IntStream.range(0, group.size()).map(group::clusterRank).max().orElseThrow();
        this.ownBlock = parts.distribution().block(group.rank());
        this.ownPart = parts.distribution().part(group.rank());
        this.view = memory.view(window.pointer(group.rank()));
        this.local = view.segment().asSlice(0, ownPart.length() * element.byteSize());
        this.ranges = new Ranges(memory, parts);
        this.halo = new HaloExchange(memory, parts, group.rank(), Span.of(local, element));
    }

    public static DistributedArray create(Communicator group, ValueLayout element, ArrayShape shape) {
        requireAgreement(group, element.carrier().getName() + shape);
        Distribution distribution = new Distribution(shape, group.size());
        OpenWindow window = (OpenWindow) group.createWindow(Parts.bytes(distribution, element, group.rank()));
        return new DistributedArray(group, window, new Parts(distribution, element, window));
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
        try {
            transfer(Updates.of(type, reduction), indexes, operands);
        } catch (RankUnavailableException lost) {
            throw Ranges.partlyWritten(lost);
        }
    }

    public void exchangeHalo() {
        checkOpen();
        halo.run();
    }

    /** An earlier close that is still under way, such as that of remote functions, may have code running that uses the array. */
    public void close() {
        window.closeAfter(() -> {
            closed = true;
            view.close();
        });
    }

    private void transfer(int operation, long[] indexes, Span values) {
        checkOpen();
        parts.checkSpan(values, indexes.length);
        long length = parts.distribution().length();
        // The first batch is checked as it is located.
        for (int at = IndexedTransfer.MOST_ELEMENTS; at < indexes.length; at++) {
            Objects.checkIndex(indexes[at], length);
        }
        int capacity = Math.min(IndexedTransfer.MOST_ELEMENTS, indexes.length);
        IndexedTransfer batch = spareBatch.getAndSet(null);
        if (batch == null || batch.capacity() < capacity) {
            batch = new IndexedTransfer(capacity, clusterRanks);
        }
        for (int done = 0; done < indexes.length; ) {
            int count = Math.min(capacity, indexes.length - done);
            batch.begin(operation, count);
            locate(indexes, done, count, batch);
            memory.indexed(batch, values.slice(done, count).segment());
            done += count;
        }
        spareBatch.set(batch);
    }

    private void locate(long[] indexes, int from, int count, IndexedTransfer batch) {
        for (int at = count - 1; at >= 0; at--) {
            batch.prepend(at, parts.locate(indexes[from + at]));
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the array is closed");
        }
    }

    /** Ranks with different ideas of the layout would quietly use each other's wrong elements. */
    private static void requireAgreement(Communicator group, String description) {
        byte[] own = Arrays.copyOf(description.getBytes(StandardCharsets.US_ASCII), DESCRIPTION_BYTES);
        byte[] all = new byte[group.size() * DESCRIPTION_BYTES];
        group.allGather(Span.of(own), Span.of(all));
        for (int rank = 0; rank < group.size(); rank++) {
            String other =
                    new String(all, rank * DESCRIPTION_BYTES, DESCRIPTION_BYTES, StandardCharsets.US_ASCII).trim();
            if (!other.equals(description)) {
                throw new IllegalArgumentException("rank " + group.rank() + " creates an array of " + description
                        + ", but rank " + rank + " one of " + other + "; all must ask for the same");
            }
        }
    }
}

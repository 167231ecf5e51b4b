package io.pgas;

import io.pgas.internal.array.DistributedArray;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * An array that is split in blocks over the ranks of a job or a {@link Team}, whose numbers it uses. This class has all that does not depend on the type of the
 * elements, and takes the local side of a transfer as a {@link Span} of that type. Thread-safe.
 *
 * <p>An <i>index</i> counts elements in the whole array, row by row. Each rank owns one block; in each dimension their
 * extents differ by at most one, and some are empty if the ranks outnumber the elements. Blocks go to the ranks row by
 * row too.
 *
 * <h2 id="rules">Ordering and failure</h2>
 *
 * <p>Every call is complete when it returns, needs no help from the owner's application, and orders and fails as those
 * of {@link GlobalMemory} do. An operation on one element is a {@linkplain GlobalMemory##words word operation}. An index
 * outside the array is an {@link IndexOutOfBoundsException}; a span of the wrong type or length, or a bitwise reduction
 * of floats or doubles, an {@link IllegalArgumentException}. Nothing has changed after those. If a rank is lost during a
 * call on many elements, some of them may have been written, so the outcome of a write is {@code UNKNOWN}. A closed array
 * throws {@link IllegalStateException}.
 *
 * <h2 id="creating">Creating</h2>
 *
 * <p>Creating is a collective, and gives an array of zeros. Every rank throws {@link IllegalArgumentException} if they
 * differ in the type or the shape, or its grid does not fit them; and {@link OutOfGlobalMemoryException} if one has no
 * room for its block, which with its halo must take less than 32 GiB.
 */
public abstract sealed class GlobalArray implements AutoCloseable
        permits GlobalIntArray, GlobalLongArray, GlobalFloatArray, GlobalDoubleArray {
    final DistributedArray elements;

    GlobalArray(Communicator ranks, ValueLayout element, ArrayShape shape) {
        this.elements = DistributedArray.create(ranks, element, shape);
    }

    /** Returns the shape with which this was created. */
    public ArrayShape shape() {
        return elements.distribution().shape();
    }

    /** Returns the number of elements, without halos. */
    public long length() {
        return elements.distribution().length();
    }

    /** Returns the index of the element in a row and a column. */
    public long index(long row, long column) {
        return elements.distribution().index(row, column);
    }

    /** Returns the rank that owns an element. It only computes. */
    public int rankOf(long index) {
        return elements.distribution().owner(index);
    }

    /** Returns an element's address, for {@link GlobalMemory} and {@link NonBlocking}. It only computes. */
    public GlobalPtr pointer(long index) {
        return elements.pointer(index);
    }

    /**
     * Returns the elements that a rank owns.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    public ArrayBlock block(int rank) {
        return elements.distribution().block(rank);
    }

    /** Returns the elements that this rank owns. */
    public ArrayBlock localBlock() {
        return elements.localBlock();
    }

    /** Returns the index at which this rank's block starts. */
    public long localStart() {
        return localBlock().row() * shape().columns() + localBlock().column();
    }

    /** Returns how many elements this rank owns. */
    public long localLength() {
        return localBlock().length();
    }

    /**
     * Returns this rank's block inside its halo, row by row. It is the memory of a {@link MemoryView}, which ends when the
     * array is closed. Without a halo it has exactly the {@link #localLength} own elements.
     */
    public MemorySegment local() {
        return elements.local();
    }

    /** Returns how many elements apart two rows of {@link #local} start. */
    public long localStride() {
        return elements.localStride();
    }

    /**
     * Returns where an element lies in {@link #local}, counted in elements as {@code getAtIndex} does. In one dimension
     * the row is 0. Beyond the array's edge the halo's coordinates go on, so they may be negative.
     *
     * @throws IndexOutOfBoundsException unless the element is in this rank's block or its halo
     */
    public long localIndex(long row, long column) {
        return elements.localIndex(row, column);
    }

    /** Fills {@code into} with the elements from {@code index} on. A copy, not atomic. */
    public void get(long index, Span into) {
        elements.ranges().get(index, into);
    }

    /** Fills {@code into} with a block's elements, row by row. A copy, not atomic. */
    public void get(ArrayBlock block, Span into) {
        elements.ranges().get(block, into);
    }

    /** Copies all of {@code from} to the elements from {@code index} on. Not atomic. */
    public void put(long index, Span from) {
        elements.ranges().put(index, from);
    }

    /** Copies {@code from} to a block's elements, row by row. Not atomic. */
    public void put(ArrayBlock block, Span from) {
        elements.ranges().put(block, from);
    }

    /** Combines {@code operands} into the elements from {@code index} on. Each changes atomically; the whole does not. */
    public void accumulate(long index, Reduction reduction, Span operands) {
        elements.ranges().accumulate(index, reduction, operands);
    }

    /** Combines {@code operands} into a block's elements, row by row. Each changes atomically; the whole does not. */
    public void accumulate(ArrayBlock block, Reduction reduction, Span operands) {
        elements.ranges().accumulate(block, reduction, operands);
    }

    /**
     * Fills {@code into} with the element at each of {@code indexes}, read atomically. Over Aeron, each 2,048 indexes
     * take one round trip, to all their owners at once.
     */
    public void gather(long[] indexes, Span into) {
        elements.gather(indexes, into);
    }

    /** Writes each of {@code from} atomically at its index, batched as {@link #gather} is. Of equal indexes the last wins. */
    public void scatter(long[] indexes, Span from) {
        elements.accumulate(indexes, Reduction.REPLACE, from);
    }

    /**
     * Combines each operand atomically into the element at its index, batched as {@link #gather} is. Equal indexes are
     * applied in order.
     */
    public void accumulate(long[] indexes, Reduction reduction, Span operands) {
        elements.accumulate(indexes, reduction, operands);
    }

    /**
     * Fills this rank's halo, corners included, with what its owners hold when they make this call. Every rank must make
     * it equally often, but it waits only for the ranks whose blocks touch the halo. No halo is written before its rank
     * has entered the call, and no block is read after its rank has left it, so a stencil needs no barrier. Writes to
     * other ranks' blocks do need one first.
     *
     * @throws RankUnavailableException naming the rank at fault, now and ever after, if one that is needed is lost or has
     *     closed, or if that has happened to a neighbour's exchange
     */
    public void exchangeHalo() {
        elements.exchangeHalo();
    }

    /** Frees the array once every rank has called this. A collective, which behaves as {@link Window#close} does. */
    @Override
    public void close() {
        elements.close();
    }

    /** Gives the type and the shape, for people. */
    @Override
    public String toString() {
        return getClass().getSimpleName() + shape();
    }
}

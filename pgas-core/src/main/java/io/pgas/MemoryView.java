package io.pgas;

import io.pgas.internal.heap.OpenView;
import java.lang.foreign.MemorySegment;

/**
 * Direct access to a segment that lies in this process's address space, from {@link GlobalMemory#view}. The pointer is
 * checked once, so loads, stores, {@link java.lang.invoke.VarHandle} atomics and the Vector API run as on any native
 * memory. Any thread may use it.
 *
 * <p>An access orders as its access mode says in Java, across processes too. A volatile or atomic one is a
 * {@linkplain GlobalMemory##words word operation} like those of {@link GlobalMemory}. Plain ones are ordered by the
 * thread's word operations, signals, barriers and locks. Opening and closing are full fences.
 *
 * <p>The memory stays in place until the view is closed, even if its segment is detached or its rank is lost meanwhile.
 * A view therefore reports neither. It also ends when this process leaves the cluster or dies.
 */
public sealed interface MemoryView extends AutoCloseable permits OpenView {
    /**
     * Returns the memory from the view's pointer to the end of its segment, which is always the same object. An access
     * outside it throws {@link IndexOutOfBoundsException}. Once the view has ended, every access, also through a slice
     * or a buffer made from this, throws {@link IllegalStateException}.
     */
    MemorySegment segment();

    /**
     * Ends the view. An access on another thread either finishes first or throws. This briefly stops each thread of the
     * JVM, so keep a view open for many accesses. Closing again does nothing.
     *
     * @throws IllegalStateException with the view still open, if a native call or a channel is using its memory
     */
    @Override
    void close();
}

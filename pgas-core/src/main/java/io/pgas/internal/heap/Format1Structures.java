package io.pgas.internal.heap;

import io.pgas.internal.memory.Memory;

/** Reads the structures that a module stored in the pools of a {@link Format1Heap}. Found by {@link java.util.ServiceLoader}. */
public interface Format1Structures {
    /**
     * Loads them into a new heap, which nobody else uses.
     *
     * @param old a view of the old file
     * @throws io.pgas.PgasException as {@link io.pgas.internal.memory.Damage} makes it, if they are damaged
     */
    void copy(Memory old, HeapHeader header, Heap into);
}

package io.pgas.internal.pool;

import io.pgas.internal.heap.Heap;
import org.jspecify.annotations.Nullable;

/** Knows how a module's structures move their blocks. Found by {@link java.util.ServiceLoader}. */
public interface Relocators {
    /** Returns the relocator for a pool that the caller has pinned, or null if its blocks cannot be moved. */
    @Nullable
    Relocator of(Pool pool, Heap heap);
}

package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;
import java.util.List;

/** Repairs what dead processes left in a module's structures. Found by {@link java.util.ServiceLoader} after a death. */
public interface Recovery {
    /**
     * Repairs one mapped heap while others use it, and may wait for them or for other ranks. Returns what stood in the way,
     * in which case it is called again later.
     */
    List<String> recover(Cluster cluster, Heap heap);
}

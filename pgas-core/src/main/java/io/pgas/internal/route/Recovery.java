package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;
import java.util.List;

/**
 * Repairs what dead processes left in a module's structures, while others use them. Found by {@link
 * java.util.ServiceLoader} after a death. Each method returns what stood in its way, and is then called again later. They
 * run on threads of their own, so that waiting for an absent rank delays no repair that needs none.
 */
public interface Recovery {
    /** Makes the repairs that need only this mapped heap. */
    List<String> repairHeap(Heap heap);

    /** Makes the repairs in this mapped heap for which other ranks have to be asked. */
    List<String> repairAcrossRanks(Cluster cluster, Heap heap);
}

package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;

/** Found by {@link java.util.ServiceLoader} when a request first names its service, so an owner needs only the jar. */
public interface ServiceProvider {
    /** Returns the service's number on the wire: 1 to 15 in the core, 16 to 127 in other modules. */
    int id();

    Service create(Heap heap);
}

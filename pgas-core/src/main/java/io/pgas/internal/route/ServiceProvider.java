package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;

/** Found by {@link java.util.ServiceLoader} when a request first names its service, so an owner needs only the jar. */
public interface ServiceProvider {
    /** Returns the service's number on the wire: from {@link ServiceIds#FIRST_PROVIDED} to 127. */
    int id();

    Service create(Heap heap);
}

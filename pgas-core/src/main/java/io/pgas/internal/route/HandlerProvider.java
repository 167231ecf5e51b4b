package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;

/** Found by {@link java.util.ServiceLoader} when a request first names its handler, so an owner needs only the jar. */
public interface HandlerProvider {
    /** Returns the handler's number on the wire: from {@link HandlerIds#FIRST_PROVIDED} to 127. */
    int id();

    Handler create(Heap heap);
}

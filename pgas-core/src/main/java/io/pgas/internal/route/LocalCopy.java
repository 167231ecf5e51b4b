package io.pgas.internal.route;

import io.pgas.internal.heap.Heap;

/**
 * A replicated shard's copy on this host, which a caller may read but never write. Its holder changes it meanwhile, so what is read
 * means nothing until {@link #wasCurrent} has vouched for it.
 */
public interface LocalCopy {
    /** No read can succeed just now. */
    long UNREADABLE = -1;

    Heap heap();

    /** Begins a read of keys in these {@linkplain Handler#stripeOf stripes}, and returns its version or {@link #UNREADABLE}. */
    long beginRead(long stripes);

    /** Tells whether what has been read of those keys was the shard's state at one moment since {@link #beginRead}. */
    boolean wasCurrent(long version, long stripes);
}

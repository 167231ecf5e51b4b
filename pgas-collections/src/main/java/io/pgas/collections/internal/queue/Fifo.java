package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Chain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue of encoded elements. Each method is one trip to its home rank, or none where that heap is mapped. */
public interface Fifo extends Chain {
    /** The capacity of a queue that has none. */
    int UNBOUNDED = Integer.MAX_VALUE;

    /** What {@link #arm} returns when there is no need to sleep. Tickets are odd. */
    int READY = 0;

    /** What a caller can wait for. The order is part of the wire format. */
    enum Condition {
        ELEMENT,
        ROOM
    }

    /** Appends, unless the queue is full. */
    boolean offer(byte[] element);

    /**
     * Appends one batch, element by element, until the queue or the heap is full. Returns how many went in, and throws for a full
     * heap only if none did.
     */
    int offerAll(List<byte[]> batch);

    byte @Nullable [] poll();

    /** Polls until it has {@code limit} elements or a full batch, or the queue is empty. */
    List<byte[]> drain(int limit);

    byte @Nullable [] peek();

    long size();

    /** Arms the condition's bell and then looks again. Returns the ticket to sleep on, or {@link #READY}. */
    int arm(Condition condition);

    /** Returns the bell that rings when the condition may have come true. */
    int bell(Condition condition);
}

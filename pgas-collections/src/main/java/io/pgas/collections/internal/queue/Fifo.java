package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.route.Deadline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue of encoded elements. Each method is one trip to its home rank, or none where that heap is mapped. */
public interface Fifo extends Chain {
    /** The capacity of a queue that has none. */
    int UNBOUNDED = Integer.MAX_VALUE;

    /** What a caller can wait for. The order is part of the wire format. */
    enum Condition {
        ELEMENT,
        ROOM
    }

    /** Appends, unless the queue is full. */
    boolean offer(byte[] element);

    /** Does the same, but gives the trip up at a deadline. */
    default boolean offer(byte[] element, Deadline deadline) {
        return offer(element);
    }

    /**
     * Appends one batch, element by element, until the queue or the heap is full. Returns how many went in, and throws for a full
     * heap only if none did.
     */
    int offerAll(List<byte[]> batch);

    /**
     * Puts elements that were removed but not delivered before all that were offered, even beyond the capacity. Returns and throws
     * as {@link #offerAll} does.
     */
    int giveBack(List<byte[]> batch);

    byte @Nullable [] poll();

    /** Does the same, but gives the trip up at a deadline. An element that comes after that is given back. */
    default byte @Nullable [] poll(Deadline deadline) {
        return poll();
    }

    /** Polls until it has {@code limit} elements or a full batch, or the queue is empty. */
    List<byte[]> drain(int limit);

    byte @Nullable [] peek();

    long size();

    /** Names a condition for waiting. Takes no trip. */
    Watch watch(Condition condition);
}

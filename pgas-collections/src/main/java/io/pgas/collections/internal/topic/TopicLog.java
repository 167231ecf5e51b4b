package io.pgas.collections.internal.topic;

import io.pgas.collections.internal.events.EventLog;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/** A topic's shard: an {@link EventLog} at the start of its pool's root. */
public record TopicLog(Pool pool, EventLog log, int retainedBytes) {
    static TopicLog of(Pool pool, Heap heap, int retainedBytes) {
        return new TopicLog(pool, new EventLog(pool, heap.events(), 0), retainedBytes);
    }

    long publish(byte[] message) {
        try (Guard guard = pool.enter()) {
            log.append(guard, message, retainedBytes);
            return 0;
        }
    }
}

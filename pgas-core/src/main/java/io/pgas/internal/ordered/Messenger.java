package io.pgas.internal.ordered;

import io.pgas.internal.route.Completion;
import java.nio.ByteBuffer;

/** The way to the holders of replicated shards. One thread at a time uses it, and runs its completions. */
@FunctionalInterface
public interface Messenger {
    /**
     * Sends a request, whose bytes must not change. Requests to one rank arrive in order, each at most once, and may be answered in
     * any order. The completion is told later, never during this call.
     */
    void send(int rank, ByteBuffer request, Completion completion);
}

package io.pgas.internal.ordered;

import io.pgas.internal.route.Responder;
import java.nio.ByteBuffer;

/** A rank's part in the replicated shards. The thread that drives the network calls it, and nothing here may block. */
public interface ShardServer {
    /** Takes one of the {@link ShardMessages}, which is valid only during this call. If this throws, it does not respond. */
    void serve(ByteBuffer request, Responder responder);

    /** Sends what the requests and replies so far have given rise to, and returns how soon {@link #onTimer} is due. */
    long flush();

    /** Does the periodic work that is due, and returns how soon there is more. */
    long onTimer();
}

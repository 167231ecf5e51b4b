package io.pgas.internal.ordered;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Handler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** What makes a rank a holder of replicated shards. It lies in pgas-replication, which no client and no job loads. */
public interface Replication extends ShardServer, AutoCloseable {
    /** How many shards a replicated service has. Stored data depends on it. */
    int SHARDS = 32;

    /**
     * What a holder is given.
     *
     * @param directory the cluster's directory on this host
     * @param founders how many ranks the service has at its first start
     * @param limit the most bytes for its copies, or 0 for the default
     * @param network runs a task on the thread that drives the network, which alone may use {@code messenger}
     * @param handlers makes the handlers of a shard's heap
     * @param abandonedService the id of a service that the operator wants rebuilt from what is left of it, or 0
     * @param onAdmitted takes the id of the holder's service, on the thread that drives the network
     */
    record Context(
            Path directory,
            int rank,
            int founders,
            long limit,
            Duration timeout,
            Messenger messenger,
            Executor network,
            Function<Heap, IntFunction<Handler>> handlers,
            long abandonedService,
            LongConsumer onAdmitted) {}

    /** Found by {@link java.util.ServiceLoader}. */
    interface Provider {
        /** Opens a holder's files. It sends nothing before {@link #start}. */
        Replication open(Context context);
    }

    /** Returns the file of a rank's copies. That it exists is what makes the rank part of a replicated service. */
    static Path copiesFile(Path directory, int rank) {
        return directory.resolve("rank-" + rank + ".copies");
    }

    void start();

    /** Returns how much memory the copies have. The thread that drives the network calls it. */
    long reservedBytes();

    /** Hands over the shards that this holder leads, for as long as that has a point. The network still runs. */
    void leave();

    /** Lets go of its threads and files. The network has stopped. */
    @Override
    void close();
}

package io.pgas.internal.protocol;

import io.pgas.PgasException;
import io.pgas.internal.ordered.ShardServer;
import io.pgas.internal.route.Handler;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The rank that an {@link Endpoint} works for. Called by whichever thread steps the endpoint; nothing here may block. */
public interface Host {
    /** Returns the handlers by their ids. It throws for an id that names none. A connection asks for this once. */
    IntFunction<Handler> handlers();

    /** Arranges for {@code notice} to run between two steps of the endpoint, once one of the own heap's event counts has advanced. */
    void whenAdvanced(int event, int ticket, Runnable notice);

    /** Has a task run between two steps of the endpoint. Any thread may call this, once a subscription has been accepted. */
    default void betweenSteps(Runnable task) {
        throw new UnsupportedOperationException("a host that accepts subscriptions must run tasks");
    }

    /** Learns that an event count which this rank watches on a peer has advanced. */
    void onAdvanced(int rank, int event);

    /** Returns this rank's part in the replicated shards, if it has one. */
    default @Nullable ShardServer shards() {
        return null;
    }

    default ShardServer requireShards() {
        ShardServer shards = shards();
        if (shards == null) {
            throw new PgasException("this rank keeps no copies; give every rank the same PGAS_COPIES");
        }
        return shards;
    }

    /** Learns that a caller has gone without a goodbye, or seems to have. It may have been between two steps of an operation. */
    default void onCallerSilent() {}
}

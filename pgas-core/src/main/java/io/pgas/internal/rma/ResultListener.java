package io.pgas.internal.rma;

import io.pgas.internal.route.Pending;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Learns how one operation of a {@link Batch} ended, exactly once, and maybe on the thread that drives the network. */
interface ResultListener {
    /** Learns of the batch that is about to take the operation. If that one has left already, another follows. */
    void onPacked(Batch batch);

    /** Consumes the operation's result. */
    void succeeded(ByteBuffer reply);

    void failed(RuntimeException failure);

    /** Returns the user's future that this operation counts towards. */
    @Nullable
    Pending<?> future();

    /** Returns why the operation must not be sent after all. Asked only of one that has its batch to itself. */
    default @Nullable RuntimeException cancellation() {
        return null;
    }
}

package io.pgas.internal.protocol;

import io.pgas.internal.route.Subscriber;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rank that an {@link Endpoint} works for. Called by whichever thread steps the endpoint; nothing here may block. */
public interface Host {
    /** Applies a request, as {@link io.pgas.internal.route.Service#serve} does. The reply is valid until the next. */
    ByteBuffer serve(int service, ByteBuffer request);

    /** Shows a service its next requests, as {@link io.pgas.internal.route.Service#foresee} does. */
    default void foresee(int service, int count, Supplier<ByteBuffer> requests) {}

    /** Arranges for {@code notice} to run between two steps of the endpoint, once one of the own heap's bells has rung. */
    void whenRung(int bell, int ticket, Runnable notice);

    /** As {@link io.pgas.internal.route.Service#subscribe}. Any thread may wake the subscriber. */
    default void subscribe(int service, ByteBuffer request, @Nullable Subscriber subscriber) {
        throw new IllegalArgumentException("there is nothing to wait for");
    }

    /** Has a task run between two steps of the endpoint. Any thread may call this, once a subscription has been accepted. */
    default void betweenSteps(Runnable task) {
        throw new UnsupportedOperationException("a host that accepts subscriptions must run tasks");
    }

    /** Learns that a bell which this rank watches on a peer has rung. */
    void onRung(int rank, int bell);

    /** Learns that a caller has gone without a goodbye, or seems to have. It may have been between two steps of an operation. */
    default void onCallerSilent() {}
}

package io.pgas.internal.protocol;

import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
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

    /** Returns the record of a rank that shares this rank's directory. */
    @Nullable
    RankRecord neighbour(int rank);

    /** Learns that a bell which this rank watches on a peer has rung. */
    void onRung(int rank, int bell);

    void onPhase(int rank, Phase phase);

    /** Learns that a peer refused this rank or stayed silent past the deadline, just before the calls to it fail. */
    void onUnreachable(int rank, String reason);

    /** Learns that a caller has gone without a goodbye, or seems to have. It may have been between two steps of an operation. */
    default void onCallerSilent() {}

    /** Learns that a peer has accepted a connection. */
    default void onReachable(RankRecord peer) {}

    /** In a service, offers a peer's heap for pinning, and returns the {@link HeapId} that is pinned for its rank, or 0. */
    default long pin(RankRecord peer) {
        return 0;
    }

    /** Does the same for the latest start in the {@link Lineage} of a peer whose heap has been admitted. */
    default long pinStart(RankRecord peer) {
        return 0;
    }

    /** Learns that a peer has pinned another heap for this rank, or a start of it that this rank's copy lacks. */
    default void onDisowned(long pin, long start) {}

    /** Tells whether requests may be applied. Until then their callers keep repeating them. */
    default boolean isServing() {
        return true;
    }

    /** Says why this rank takes no callers, or returns null if it does. */
    default @Nullable String refusal() {
        return null;
    }
}

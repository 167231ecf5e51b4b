package io.pgas.internal.protocol;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The rank that an {@link Endpoint} works for. Called by whichever thread steps the endpoint; nothing here may block. */
public interface Host {
    /** Applies a request, as {@link io.pgas.internal.route.Service#serve} does. */
    ByteBuffer serve(int service, ByteBuffer request);

    /** Arranges for {@code notice} to run between two steps of the endpoint, once one of the own heap's bells has rung. */
    void whenRung(int bell, int ticket, Runnable notice);

    /** Returns the record of a rank that shares this rank's directory. */
    @Nullable
    RankRecord neighbour(int rank);

    /** Learns that a bell which this rank watches on a peer has rung. */
    void onRung(int rank, int bell);

    void onPhase(int rank, Phase phase);

    /** Learns that a peer refused this rank or stayed silent past the deadline, just before the calls to it fail. */
    void onUnreachable(int rank, String reason);
}

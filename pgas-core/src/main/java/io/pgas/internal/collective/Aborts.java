package io.pgas.internal.collective;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/** Tells ranks that they wait in vain. Nothing else may ever tell them, so an abort is repeated until it arrives or its rank has gone. */
final class Aborts {
    private static final long RETRY_NANOS = 100_000_000;

    private Aborts() {}

    /**
     * Starts delivering a request, without waiting.
     *
     * @param insist whether to look for a rank that has not been heard of, and to repeat a request that fails
     */
    static void send(Peers peers, int rank, ByteBuffer request, boolean insist) {
        Completion completion = new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {}

            @Override
            public void failed(RuntimeException failure) {
                if (insist) {
                    repeatLater(peers, rank, request);
                }
            }
        };
        Route route = peers.routeIfPresent(rank);
        if (route != null) {
            route.post(Inboxes.ID, request.duplicate(), completion);
        } else if (insist) {
            repeatLater(peers, rank, request);
        }
    }

    private static void repeatLater(Peers peers, int rank, ByteBuffer request) {
        if (peers.loss(rank) == null) {
            Thread.ofVirtual().name("pgas-abort-" + rank).start(() -> {
                while (!tryToSend(peers, rank, request)) {
                    LockSupport.parkNanos(RETRY_NANOS);
                }
            });
        }
    }

    /** Returns false if it is worth trying again. */
    private static boolean tryToSend(Peers peers, int rank, ByteBuffer request) {
        try {
            if (peers.departureOf(rank) == null) {
                peers.route(rank).call(Inboxes.ID, request.duplicate());
            }
            return true;
        } catch (RankUnavailableException unanswered) {
            // It names another rank if the job has failed.
            return unanswered.rank() != rank || peers.routeIfPresent(rank) == null;
        } catch (PgasException | IllegalStateException closed) {
            // This rank has closed, which the other finds out by itself.
            return true;
        }
    }
}

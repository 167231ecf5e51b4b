package io.pgas.internal.runtime;

import io.pgas.RankUnavailableException;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * A bulk copy over the network, as a few pieces in flight at a time, so its memory does not grow with its length. Only the
 * calling thread touches the user's segment, which may be confined to it.
 */
final class RemoteCopy {
    private static final int PIECES_IN_FLIGHT = 16;

    private RemoteCopy() {}

    static void copy(Route route, boolean isGet, long pointer, MemorySegment local) {
        long total = local.byteSize();
        long pieces = Math.max(1, Math.ceilDiv(total, MemoryService.PIECE_BYTES));
        Queue<Reply> inFlight = new ArrayDeque<>();
        long started = 0;
        long finished = 0;
        try {
            if (pieces == 1) {
                finish(route.call(MemoryService.ID, request(isGet, pointer, local, 0)), isGet, local, 0);
                return;
            }
            for (; finished < pieces; finished++) {
                for (; started < pieces && inFlight.size() < PIECES_IN_FLIGHT; started++) {
                    Reply reply = new Reply();
                    route.submit(MemoryService.ID, request(isGet, pointer, local, started), reply);
                    inFlight.add(reply);
                }
                finish(route.await(inFlight.remove()), isGet, local, finished);
            }
        } catch (RuntimeException failure) {
            // No piece may land after the call has ended.
            inFlight.forEach(reply -> awaitEnd(route, reply));
            if (failure instanceof RankUnavailableException lost
                    && !isGet
                    && (finished > 0 || anyMayHaveLanded(inFlight))) {
                RuntimeException partial = new RankUnavailableException(
                        lost.rank(), RankUnavailableException.Outcome.UNKNOWN, "was lost in the middle of a copy");
                partial.initCause(lost);
                throw partial;
            }
            throw failure;
        }
    }

    private static void awaitEnd(Route route, Reply reply) {
        try {
            route.await(reply);
        } catch (RuntimeException _) {
            // The copy's first failure is the one to report.
        }
    }

    /** Pieces that were started after a connection broke travel on the next one, so they may outlive an earlier piece. */
    private static boolean anyMayHaveLanded(Queue<Reply> ended) {
        return ended.stream().anyMatch(reply -> !reply.wasNotApplied());
    }

    private static ByteBuffer request(boolean isGet, long pointer, MemorySegment local, long piece) {
        long offset = piece * MemoryService.PIECE_BYTES;
        int length = (int) Math.min(MemoryService.PIECE_BYTES, local.byteSize() - offset);
        return isGet
                ? MemoryService.get(pointer, local.byteSize(), offset, length)
                : MemoryService.put(pointer, local, offset, length);
    }

    private static void finish(ByteBuffer reply, boolean isGet, MemorySegment local, long piece) {
        if (isGet) {
            MemorySegment.copy(
                    MemorySegment.ofBuffer(reply), 0, local, piece * MemoryService.PIECE_BYTES, reply.remaining());
        }
    }
}

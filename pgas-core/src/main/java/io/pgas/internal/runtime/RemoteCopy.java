package io.pgas.internal.runtime;

import io.pgas.RankUnavailableException;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.route.PartialWork;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A bulk copy over the network, as a few pieces in flight at a time, so its memory does not grow with its length. The pieces of a put
 * go straight from the user's segment to the link if any thread can read it. Otherwise only the calling thread touches it.
 */
final class RemoteCopy {
    private static final int PIECES_IN_FLIGHT = 16;

    /** The requests of an earlier long put, for the next: fresh memory costs more to clear and to miss than the copy itself. */
    private final AtomicReference<@Nullable ByteBuffer @Nullable []> spareRequests = new AtomicReference<>();

    void copy(Route route, boolean isGet, long pointer, MemorySegment local) {
        if (local.byteSize() <= MemoryService.PIECE_BYTES) {
            finish(route.call(MemoryService.ID, request(isGet, pointer, local, 0, null)), isGet, local, 0);
            return;
        }
        @Nullable ByteBuffer[] spare = isGet ? null : spareRequests.getAndSet(null);
        @Nullable ByteBuffer[] requests = spare == null ? new ByteBuffer[PIECES_IN_FLIGHT] : spare;
        copyInPieces(route, isGet, pointer, local, requests);
        if (!isGet) {
            spareRequests.set(requests);
        }
    }

    private static void copyInPieces(
            Route route, boolean isGet, long pointer, MemorySegment local, @Nullable ByteBuffer[] requests) {
        long total = local.byteSize();
        long pieces = Math.ceilDiv(total, MemoryService.PIECE_BYTES);
        Queue<Reply> inFlight = new ArrayDeque<>();
        long started = 0;
        long finished = 0;
        try {
            for (; finished < pieces; finished++) {
                for (; started < pieces && inFlight.size() < PIECES_IN_FLIGHT; started++) {
                    Reply reply = new Reply();
                    queuePiece(route, isGet, pointer, local, started, requests, reply);
                    inFlight.add(reply);
                    route.push();
                }
                finish(route.await(inFlight.remove()), isGet, local, finished);
            }
        } catch (RuntimeException | Error failure) {
            // No piece may land after the call has ended.
            inFlight.forEach(reply -> awaitEnd(route, reply));
            if (failure instanceof RankUnavailableException lost
                    && !isGet
                    && (finished > 0 || anyMayHaveLanded(inFlight))) {
                throw PartialWork.failure(lost, "was lost in the middle of a copy");
            }
            throw failure;
        }
    }

    private static void queuePiece(
            Route route,
            boolean isGet,
            long pointer,
            MemorySegment local,
            long piece,
            @Nullable ByteBuffer[] requests,
            Reply reply) {
        if (!isGet && route instanceof NetworkRoute network && network.canRead(local)) {
            long offset = piece * MemoryService.PIECE_BYTES;
            ByteBuffer start = MemoryService.putWithoutBytes(pointer, local.byteSize(), offset);
            network.queue(MemoryService.ID, start, local.asSlice(offset, lengthAt(local, offset)), reply);
        } else {
            int place = (int) (piece % PIECES_IN_FLIGHT);
            ByteBuffer request = request(isGet, pointer, local, piece, requests[place]);
            requests[place] = request;
            route.queue(MemoryService.ID, request, reply);
        }
    }

    private static int lengthAt(MemorySegment local, long offset) {
        return (int) Math.min(MemoryService.PIECE_BYTES, local.byteSize() - offset);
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

    private static ByteBuffer request(
            boolean isGet, long pointer, MemorySegment local, long piece, @Nullable ByteBuffer spare) {
        long offset = piece * MemoryService.PIECE_BYTES;
        int length = lengthAt(local, offset);
        return isGet
                ? MemoryService.get(pointer, local.byteSize(), offset, length)
                : MemoryService.put(pointer, local, offset, length, spare);
    }

    private static void finish(ByteBuffer reply, boolean isGet, MemorySegment local, long piece) {
        if (isGet) {
            MemorySegment.copy(
                    MemorySegment.ofBuffer(reply), 0, local, piece * MemoryService.PIECE_BYTES, reply.remaining());
        }
    }
}

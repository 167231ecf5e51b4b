package io.pgas.internal.rma;

import io.pgas.RankUnavailableException;
import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Does blocking transfers over the network, with a few pieces in flight at a time, so their memory does not grow with their length.
 * The pieces of a contiguous source go straight to the link if any thread can read it. Otherwise only the calling thread touches it.
 */
final class RemoteTransfers {
    private static final int PIECES_IN_FLIGHT = 16;

    /** Pieces that need no buffer can fill the widest window. */
    private static final int UNBUFFERED_PIECES_IN_FLIGHT = 64;

    /** Copies a piece's result from its frame to the destination, if the thread that receives it may. The reply is then empty. */
    private record Landing(Transfer transfer, Local local, long start, Reply reply) implements Completion {
        @Override
        public void succeeded(ByteBuffer result) {
            if (local.destination().isMapped() || !local.destination().isAccessibleBy(Thread.currentThread())) {
                reply.succeeded(result);
                return;
            }
            try {
                transfer.decodeResult(MemoryHandler.result(result), local, start);
                reply.wake();
            } catch (RuntimeException failure) {
                reply.failed(failure);
            }
        }

        @Override
        public void failed(RuntimeException failure) {
            reply.failed(failure);
        }
    }

    /** The requests of an earlier long transfer, for the next: fresh memory costs more to clear and to miss than the copy itself. */
    private final AtomicReference<@Nullable ByteBuffer @Nullable []> spareRequests = new AtomicReference<>();

    void run(Route route, Transfer transfer, Local local) {
        if (transfer.bytes() <= Transfer.PIECE_BYTES) {
            try (Exchange exchange = route.exchange(MemoryHandler.HEADER_BYTES + transfer.requestBytes(0))) {
                transfer.encode(MemoryHandler.begin(exchange.request(), transfer.resultBytes(0)), local, 0);
                transfer.decodeResult(MemoryHandler.result(exchange.call(MemoryHandler.ID)), local, 0);
            }
            return;
        }
        @Nullable ByteBuffer[] spare = spareRequests.getAndSet(null);
        @Nullable ByteBuffer[] requests = spare == null ? new ByteBuffer[UNBUFFERED_PIECES_IN_FLIGHT] : spare;
        runInPieces(route, transfer, local, requests);
        spareRequests.set(requests);
    }

    private static void runInPieces(Route route, Transfer transfer, Local local, @Nullable ByteBuffer[] requests) {
        int window = piecesInFlight(transfer, local);
        Queue<Reply> inFlight = new ArrayDeque<>();
        long sent = 0;
        long done = 0;
        try {
            for (; done < transfer.bytes(); done += Transfer.PIECE_BYTES) {
                for (; sent < transfer.bytes() && inFlight.size() < window; sent += Transfer.PIECE_BYTES) {
                    int place = (int) (sent / Transfer.PIECE_BYTES % window);
                    Reply reply = new Reply();
                    requests[place] = sendPiece(route, transfer, local, sent, requests[place], reply);
                    inFlight.add(reply);
                }
                ByteBuffer reply = route.await(inFlight.remove());
                if (reply.hasRemaining()) {
                    transfer.decodeResult(MemoryHandler.result(reply), local, done);
                }
            }
        } catch (RuntimeException | Error failure) {
            // No piece may land after the call has ended.
            inFlight.forEach(route::awaitEnd);
            if (failure instanceof RankUnavailableException lost
                    && (done > 0 || !inFlight.stream().allMatch(Reply::wasNotApplied))) {
                throw transfer.failureMidway(lost);
            }
            throw failure;
        }
    }

    private static int piecesInFlight(Transfer transfer, Local local) {
        // After a piece has failed, later ones may get through on a new connection. Only a plain copy can allow that.
        if (transfer.kind() != Transfer.GET && transfer.kind() != Transfer.PUT) {
            return 1;
        }
        boolean unbuffered =
                transfer.sendsData() ? canLend(transfer, local) : AbstractTransfers.canLend(local.destination());
        return unbuffered ? UNBUFFERED_PIECES_IN_FLIGHT : PIECES_IN_FLIGHT;
    }

    /** Returns the request's buffer, which is {@code spare} if that is large enough. */
    private static ByteBuffer sendPiece(
            Route route, Transfer transfer, Local local, long start, @Nullable ByteBuffer spare, Reply reply) {
        MemorySegment lent =
                canLend(transfer, local) ? local.source().asSlice(start, transfer.pieceBytes(start)) : null;
        int bytes =
                MemoryHandler.HEADER_BYTES + (lent == null ? transfer.requestBytes(start) : Transfer.MOST_HEADER_BYTES);
        ByteBuffer request = spare == null || spare.capacity() < bytes ? Wire.allocate(bytes) : spare.clear();
        MemoryHandler.begin(request, transfer.resultBytes(start));
        if (lent == null) {
            transfer.encode(request, local, start);
        } else {
            transfer.encodeHeader(request, start);
        }
        route.sendPiece(
                MemoryHandler.ID,
                request.flip(),
                lent,
                transfer.kind() == Transfer.GET ? new Landing(transfer, local, start, reply) : reply);
        return request;
    }

    private static boolean canLend(Transfer transfer, Local local) {
        return transfer.sendsData()
                && transfer.blockBytes() == transfer.bytes()
                && AbstractTransfers.canLend(local.source());
    }
}

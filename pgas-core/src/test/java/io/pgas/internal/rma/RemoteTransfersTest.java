package io.pgas.internal.rma;

import static io.pgas.internal.rma.Transfer.PIECE_BYTES;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.Random;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

class RemoteTransfersTest {
    private final RemoteTransfers transfers = new RemoteTransfers();

    @Test
    void aPutOfWhichNoPieceLandedIsSafeToRepeat() {
        assertEquals(Outcome.NOT_APPLIED, outcome(false, _ -> false));
    }

    @Test
    void aPutThatIsCutShortIsNotCalledSafeToRepeat() {
        assertEquals(Outcome.UNKNOWN, outcome(false, piece -> piece == 0));
    }

    @Test
    void aPutWhoseLastPieceLandedOnANewConnectionIsNotCalledSafeToRepeat() {
        assertEquals(Outcome.UNKNOWN, outcome(false, piece -> piece == 2));
    }

    @Test
    void aGetThatIsCutShortIsSafeToRepeat() {
        assertEquals(Outcome.NOT_APPLIED, outcome(true, piece -> piece == 0));
    }

    @Test
    void putsThatReuseRequestsSendTheirOwnBytes() {
        Random random = new Random(1);
        for (int length : new int[] {PIECE_BYTES + 1, 40 * PIECE_BYTES + 7, 2 * PIECE_BYTES - 1}) {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            LateRoute route = new LateRoute(length, _ -> true);
            try (Arena confined = Arena.ofConfined()) {
                run(route, Transfer.PUT, confined.allocateFrom(ValueLayout.JAVA_BYTE, bytes));
            }
            assertArrayEquals(bytes, route.target);
        }
    }

    @Test
    void aPutThatEndsInAnErrorLeavesNoPieceToLandLater() {
        byte[] bytes = new byte[3 * PIECE_BYTES];
        LateRoute route = new LateRoute(bytes.length, _ -> true);
        route.room = 2;
        assertThrows(OutOfMemoryError.class, () -> run(route, Transfer.PUT, MemorySegment.ofArray(bytes)));
        assertEquals(0, route.unread.size());
    }

    @Test
    void anAccumulateSendsNothingAfterAPieceThatFailed() {
        byte[] ones = new byte[3 * PIECE_BYTES];
        Arrays.fill(ones, (byte) 1);
        LateRoute route = new LateRoute(ones.length, piece -> piece > 0);
        RankUnavailableException lost = assertThrows(
                RankUnavailableException.class, () -> run(route, Transfer.ACCUMULATE, MemorySegment.ofArray(ones)));
        assertEquals(Outcome.NOT_APPLIED, lost.outcome());
        assertArrayEquals(new byte[ones.length], route.target);
    }

    private void run(Route route, int kind, MemorySegment memory) {
        long bytes = memory.byteSize();
        transfers.run(route, Transfer.contiguous(kind, 8, bytes, 0, 0, 0), new Transfer.Local(memory, memory, bytes));
    }

    private Outcome outcome(boolean isGet, IntPredicate lands) {
        byte[] bytes = new byte[3 * PIECE_BYTES];
        Route route = new LateRoute(bytes.length, lands);
        return assertThrows(
                        RankUnavailableException.class,
                        () -> run(route, isGet ? Transfer.GET : Transfer.PUT, MemorySegment.ofArray(bytes)))
                .outcome();
    }

    /** Reads each request as late as it may, and refuses the pieces that are not to land. */
    private static final class LateRoute implements Route {
        private static final int OFFSET_FIELD = MemoryHandler.HEADER_BYTES + 2 + 4 * Long.BYTES;

        final byte[] target;
        int room = Integer.MAX_VALUE;
        private final IntPredicate lands;
        private final Queue<Runnable> unread = new ArrayDeque<>();

        LateRoute(int bytes, IntPredicate lands) {
            this.target = new byte[bytes];
            this.lands = lands;
        }

        @Override
        public void post(int service, ByteBuffer request, Completion completion) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void sendPiece(int service, ByteBuffer request, MemorySegment rest, Completion completion) {
            if (room-- == 0) {
                throw new OutOfMemoryError("no room for another request");
            }
            unread.add(() -> {
                int offset = (int) request.position(OFFSET_FIELD).getLong();
                int length = request.getInt();
                if (lands.test(offset / PIECE_BYTES)) {
                    MemorySegment bytes = rest == null ? MemorySegment.ofBuffer(request) : rest;
                    MemorySegment.ofArray(target).asSlice(offset).copyFrom(bytes);
                    completion.succeeded(ByteBuffer.allocate(MemoryHandler.STATUS_BYTES + length));
                } else {
                    completion.failed(new RankUnavailableException(1, Outcome.NOT_APPLIED, "is down"));
                }
            });
        }

        @Override
        public ByteBuffer await(Reply reply) {
            while (!reply.isDone()) {
                unread.remove().run();
            }
            return reply.get();
        }

        @Override
        public ByteBuffer call(int service, ByteBuffer request) {
            throw new UnsupportedOperationException();
        }

        @Override
        public RouteKind kind() {
            return RouteKind.AERON;
        }

        @Override
        public Heap heap() {
            return null;
        }

        @Override
        public void drain() {}

        @Override
        public void awaitEvent(int event, int ticket, long nanos) {}
    }
}

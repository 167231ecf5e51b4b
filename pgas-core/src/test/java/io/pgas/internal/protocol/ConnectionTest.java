package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.Reply;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** The ends of a connection, when serving ends in an error or the peer breaks the protocol. */
class ConnectionTest {
    private static final int SERVICE = 1;
    private static final int LONG_BYTES = 16 << 10;
    private static final int MESSAGE_HEADER_BYTES = 5;
    private static final RankRecord PEER = new RankRecord("localhost:1", "test", 1, 2, 1, new UUID(0, 1), false);

    private final FailingOnce host = new FailingOnce();
    private final Timer timer = new Timer(0, 1_000_000_000);
    private final Budget budget = new Budget(1 << 30, timer, _ -> {}, _ -> {});
    private final Inbound inbound = new Inbound(1, PEER, 0, host, _ -> {}, timer, budget);

    @Test
    void aRequestThatEndsInAnErrorInItsFrameIsNotAppliedAgain() {
        assertThrows(AssertionError.class, () -> inbound.onFrame(frame(0, SERVICE, LONG_BYTES)));
        inbound.onFrame(frame(0, SERVICE, LONG_BYTES));
        inbound.exchangeMessages();
        assertEquals(1, host.applied);
    }

    @Test
    void aRequestThatIsLeftUnansweredDoesNotGetTheReplyToTheNext() {
        inbound.onFrame(frame(0, SERVICE, 0));
        assertThrows(AssertionError.class, inbound::exchangeMessages);
        inbound.onFrame(frame(MESSAGE_HEADER_BYTES, SERVICE, 0));
        inbound.exchangeMessages();
        assertEquals(0, inbound.stream.unacknowledgedBytes());
    }

    @Test
    void aReplyCannotEndACallWhoseMemoryIsStillBorrowed() {
        Outbound outbound = connectTo(PEER);
        Reply reply = new Reply();
        outbound.submit(new Call(1, SERVICE, Wire.allocate(0), MemorySegment.ofArray(new byte[LONG_BYTES]), reply));
        outbound.exchangeMessages();

        outbound.onFrame(frame(0, Messages.RESULT, 0));
        assertThrows(IllegalArgumentException.class, outbound::exchangeMessages);
        assertFalse(reply.isDone());
        outbound.failCalls("broke the protocol");
        assertTrue(reply.wasNotApplied());
    }

    /** A holder that closes may have run a call on a replicated shard, and be holding back its answer. */
    @Test
    void aRankThatClosesLeavesOnlyItsDeferredCallsInDoubt() {
        Outbound outbound = connectTo(new RankRecord("localhost:1", "test", 1, 2, 1, new UUID(0, 1), true));
        Reply ordered = new Reply();
        Reply deferred = new Reply();
        outbound.submit(new Call(1, Messages.DEFERRED, Wire.allocate(0), deferred));
        outbound.submit(new Call(1, SERVICE, Wire.allocate(0), ordered));
        outbound.exchangeMessages();
        outbound.stream.transmit(
                new MemoryNetwork(() -> true).listen("", () -> {}).open(""));

        ByteBuffer notice = frame(0, Messages.PHASE, 1);
        outbound.onFrame(notice.put(notice.limit() - 1, (byte) Phase.FINISHED.code()));
        outbound.exchangeMessages();
        outbound.failCalls("has closed");
        assertTrue(ordered.wasNotApplied());
        assertTrue(deferred.isDone());
        assertFalse(deferred.wasNotApplied());
    }

    private Outbound connectTo(RankRecord server) {
        RankRecord self = new RankRecord("", "test", 0, 2, 1, new UUID(1, 0), false);
        Membership membership = new JobMembership(self, new Neighbours(), Runnable::run);
        Outbound outbound = new Outbound(1, 1, 1, host, membership, timer, budget);
        outbound.establish(server);
        return outbound;
    }

    /** Returns a frame with one message that acknowledges nothing, positioned after its id. */
    private static ByteBuffer frame(long position, int kind, int bodyBytes) {
        ByteBuffer frame = Wire.allocate(Stream.FRAME_HEADER_BYTES + MESSAGE_HEADER_BYTES + bodyBytes);
        frame.position(1 + Long.BYTES).mark();
        frame.put((byte) 0).putLong(position).putLong(0).putInt(Stream.WINDOW_BYTES);
        return frame.putInt(bodyBytes).put((byte) kind).reset();
    }

    private static final class Indescribable extends Error {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new AssertionError("while the failure was being reported");
        }
    }

    /** Applies its first request, and then throws what cannot be turned into a reply. */
    private static final class FailingOnce implements Host {
        int applied;

        @Override
        public IntFunction<Handler> handlers() {
            return _ -> _ -> serve();
        }

        private ByteBuffer serve() {
            if (++applied == 1) {
                throw new Indescribable();
            }
            return Wire.allocate(0);
        }

        @Override
        public void whenAdvanced(int event, int ticket, Runnable notice) {}

        @Override
        public void onAdvanced(int rank, int event) {}
    }
}

package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.transport.Transport;
import io.pgas.internal.wire.Wire;
import io.pgas.property.Sizes;
import io.pgas.testing.MustFail;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.PerProperty;

class StreamPropertyTest {
    private static final int TYPE_AND_ID_BYTES = 1 + Long.BYTES;
    private static final int POSITION = TYPE_AND_ID_BYTES + 1;
    private static final int MOST_ROUNDS_TO_RECOVER = 200;

    enum Action {
        SEND,
        LEND,
        CLOSE_LENT,
        TRANSMIT,
        DELIVER,
        DELIVER_OUT_OF_TURN,
        REPEAT,
        DROP,
        TAKE,
        PROBE
    }

    record Move(Action action, boolean byCaller, int amount) {}

    @Property(seed = "1")
    void messagesArriveOnceWholeAndInOrderWhateverBecomesOfTheFrames(
            @ForAll("moves") List<Move> moves, @ForAll @IntRange(min = 1024, max = 70_000) int frameBytes) {
        play(moves, frameBytes, false);
    }

    @Property(seed = "1", shrinking = ShrinkingMode.OFF)
    @PerProperty(MustFail.class)
    void aResendWithoutDeduplicationIsCaught(@ForAll("moves") List<Move> moves) {
        play(moves, 1024, true);
    }

    @Property(seed = "2")
    void aReceiverThatTakesNothingIsSentOneWindow(@ForAll @IntRange(min = 1000, max = 600_000) int messageBytes) {
        End caller = new End(Stream.MAX_FRAME_BYTES, false);
        End server = new End(Stream.MAX_FRAME_BYTES, false);
        while (caller.stream.unacknowledgedBytes() < 2 * Stream.WINDOW_BYTES) {
            caller.send(messageBytes);
        }
        for (int round = 0; round < 5; round++) {
            caller.stream.probe();
            caller.flushTo(server);
            server.flushTo(caller);
        }
        // A message that has a frame to itself is not cut at the window's edge.
        assertTrue(caller.stream.hasSent(Stream.WINDOW_BYTES - Stream.MAX_FRAME_BYTES));
        assertFalse(caller.stream.hasSent(Stream.WINDOW_BYTES + 1));
    }

    @Property(seed = "5", tries = 30)
    void aLongPathWidensTheWindowWithinTheBudget(
            @ForAll @IntRange(min = 1000, max = 70_000) int messageBytes, @ForAll boolean smallHeap) {
        End caller = new End(Stream.MAX_FRAME_BYTES, false, 256 << 20);
        End server = new End(Stream.MAX_FRAME_BYTES, false, smallHeap ? 4 << 20 : 256 << 20);
        caller.longPathBytes = Stream.WIDEST_WINDOW_BYTES;
        while (caller.stream.unacknowledgedBytes() < 6 * Stream.WINDOW_BYTES) {
            caller.send(messageBytes);
        }
        for (int round = 0; round < 2; round++) {
            caller.flushTo(server);
            server.take(caller, Integer.MAX_VALUE);
            server.flushTo(caller);
        }
        assertEquals(!smallHeap, caller.undelivered.isEmpty());
    }

    @Property(seed = "3")
    void longMessagesInFramesOfTheirOwnKeepTheirTurn(@ForAll @IntRange(min = 8000, max = 16_000) int messageBytes) {
        End caller = new End(Stream.MAX_FRAME_BYTES, false);
        End server = new End(Stream.MAX_FRAME_BYTES, false);
        for (int message = 0; message < 12; message++) {
            caller.send(messageBytes);
            caller.flushTo(server);
            server.take(caller, message % 3 == 0 ? Integer.MAX_VALUE : 0);
        }
        server.take(caller, Integer.MAX_VALUE);
        assertTrue(caller.undelivered.isEmpty());
    }

    @Property(seed = "4")
    void borrowedMemoryIsSentAgainOrAsVoidWhenItsFrameIsLost(
            @ForAll @IntRange(min = 100, max = 60_000) int messageBytes, @ForAll boolean closed) {
        List<Move> moves = new ArrayList<>();
        for (int message = 0; message < 3; message++) {
            moves.add(new Move(Action.LEND, true, messageBytes));
            moves.add(new Move(Action.TRANSMIT, true, 1));
        }
        moves.add(new Move(Action.DROP, true, 1));
        moves.add(new Move(closed ? Action.CLOSE_LENT : Action.PROBE, true, 0));
        play(moves, Stream.MAX_FRAME_BYTES, false);
    }

    @Provide
    Arbitrary<List<Move>> moves() {
        return Combinators.combine(Arbitraries.of(Action.class), Arbitraries.of(true, false), Sizes.upToBits(19))
                .as((action, byCaller, amount) -> new Move(action, byCaller, amount.intValue()))
                .list()
                .ofMinSize(20)
                .ofMaxSize(200);
    }

    private static void play(List<Move> moves, int frameBytes, boolean renumbering) {
        End caller = new End(frameBytes, renumbering);
        End server = new End(frameBytes, renumbering);
        for (Move move : moves) {
            (move.byCaller ? caller : server).apply(move, move.byCaller ? server : caller);
        }
        // Only callers probe, so that must be enough for both directions.
        for (int round = 0; round < MOST_ROUNDS_TO_RECOVER && !(caller.isDone() && server.isDone()); round++) {
            caller.stream.probe();
            caller.flushTo(server);
            server.take(caller, Integer.MAX_VALUE);
            server.flushTo(caller);
            caller.take(server, Integer.MAX_VALUE);
        }
        assertTrue(caller.isDone() && server.isDone(), "the stream has not recovered");
        caller.closeLent();
        server.closeLent();
    }

    /** One end, and the link on which its frames wait for their fate. */
    private static final class End implements Transport.GatheringLink {
        private record Message(int kind, ByteBuffer body) {}

        private record Loan(Message message, Arena arena) {}

        final Stream stream;
        int longPathBytes;

        private final int frameBytes;
        private final boolean renumbering;
        private final SplittableRandom contents = new SplittableRandom(1);
        private final Queue<Message> undelivered = new ArrayDeque<>();
        private final List<byte[]> inFlight = new ArrayList<>();
        private final Queue<Loan> lent = new ArrayDeque<>();
        private final Set<Message> mayBeVoid = Collections.newSetFromMap(new IdentityHashMap<>());
        private int room;
        private long payloadDelivered;

        End(int frameBytes, boolean renumbering) {
            this(frameBytes, renumbering, 4 << 20);
        }

        End(int frameBytes, boolean renumbering, long heapBytes) {
            Budget budget = new Budget(heapBytes, new Timer(0, 1_000_000_000), _ -> {}, _ -> {});
            stream = new Stream(
                    Frames.REPLIES, 1, new Account(budget, Budget.Use.RECEIVING_REQUEST, () -> {}, () -> {}));
            this.frameBytes = frameBytes;
            this.renumbering = renumbering;
        }

        void apply(Move move, End other) {
            int chosen = inFlight.isEmpty() ? -1 : move.amount % inFlight.size();
            switch (move.action) {
                case SEND -> send(move.amount);
                case LEND -> lend(move.amount);
                case CLOSE_LENT -> closeLent();
                case TRANSMIT -> transmit(move.amount);
                case TAKE -> take(other, move.amount);
                case PROBE -> stream.probe();
                case DELIVER -> deliverFirst(other, chosen + 1);
                case DELIVER_OUT_OF_TURN, REPEAT, DROP -> {
                    if (chosen >= 0) {
                        byte[] frame = move.action == Action.REPEAT ? inFlight.get(chosen) : inFlight.remove(chosen);
                        if (move.action != Action.DROP) {
                            deliver(other, frame);
                        }
                    }
                }
            }
        }

        void send(int bytes) {
            byte[] body = new byte[bytes];
            contents.nextBytes(body);
            Message message =
                    new Message(contents.nextBoolean() ? 1 : contents.nextInt(128), Wire.wrap(body, 0, bytes));
            undelivered.add(message);
            stream.send(message.kind, message.body);
        }

        void lend(int bytes) {
            byte[] body = new byte[bytes];
            contents.nextBytes(body);
            Message message = new Message(1, Wire.wrap(body));
            int start = Math.min(bytes, 25);
            Arena arena = Arena.ofConfined();
            MemorySegment rest = arena.allocate(bytes - start)
                    .copyFrom(MemorySegment.ofArray(body).asSlice(start));
            undelivered.add(message);
            lent.add(new Loan(message, arena));
            stream.send(message.kind, Wire.wrap(body, 0, start), rest);
        }

        void closeLent() {
            for (Loan loan = lent.poll(); loan != null; loan = lent.poll()) {
                loan.arena.close();
                mayBeVoid.add(loan.message);
            }
        }

        void expect(Message sent, int kind, ByteBuffer body) {
            if (kind == Messages.VOID && mayBeVoid.contains(sent)) {
                assertEquals(sent.body.remaining(), body.remaining());
            } else {
                assertEquals(sent, new Message(kind, body));
            }
        }

        void flushTo(End other) {
            transmit(Integer.MAX_VALUE);
            deliverFirst(other, inFlight.size());
        }

        void take(End sender, int most) {
            for (int taken = 0; taken < most && stream.hasMessage(); taken++) {
                Supplier<ByteBuffer> ahead = stream.peekRun();
                sender.undelivered.stream()
                        .limit(stream.countRun(3))
                        .forEach(next -> sender.expect(next, stream.nextKind(), ahead.get()));
                sender.expect(sender.undelivered.poll(), stream.nextKind(), stream.takeBody());
            }
        }

        boolean isDone() {
            return undelivered.isEmpty() && stream.unacknowledgedBytes() == 0;
        }

        @Override
        public int maxFrameLength() {
            return frameBytes;
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length) {
            assertTrue(length <= frameBytes);
            return room-- > 0 && inFlight.add(Arrays.copyOfRange(bytes, offset, offset + length));
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
            byte[] end = rest.toArray(ValueLayout.JAVA_BYTE);
            ByteBuffer frame = Wire.allocate(length + end.length).put(bytes, offset, length);
            return offer(frame.put(end).array(), 0, frame.capacity());
        }

        @Override
        public int longPathBytes() {
            return longPathBytes;
        }

        @Override
        public String trouble() {
            return "";
        }

        @Override
        public void close() {}

        private void transmit(int frames) {
            room = frames;
            stream.transmit(this);
        }

        private void deliverFirst(End other, int frames) {
            inFlight.subList(0, frames).forEach(frame -> deliver(other, frame));
            inFlight.subList(0, frames).clear();
        }

        private boolean takeInPlace(int kind, ByteBuffer body) {
            boolean taken = contents.nextInt(4) > 0;
            if (taken) {
                expect(undelivered.poll(), kind, body);
            }
            return taken;
        }

        private void deliver(End other, byte[] frame) {
            ByteBuffer bytes = Wire.wrap(frame.clone(), TYPE_AND_ID_BYTES, frame.length - TYPE_AND_ID_BYTES);
            if (renumbering && bytes.getLong(POSITION) <= payloadDelivered) {
                // A repeat now passes for what comes next.
                bytes.putLong(POSITION, payloadDelivered);
                payloadDelivered += frame.length - Stream.FRAME_HEADER_BYTES;
            }
            try {
                other.stream.onFrame(bytes, this::takeInPlace);
            } catch (IllegalArgumentException refused) {
                throw new AssertionError("a frame of the other end was refused", refused);
            }
        }
    }
}

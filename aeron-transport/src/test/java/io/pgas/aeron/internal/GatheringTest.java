package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static io.pgas.aeron.internal.Node.driveUntil;
import static io.pgas.aeron.internal.Node.frame;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.transport.Transport.GatheringLink;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Frames whose end comes straight from a user's memory. */
@Timeout(30)
class GatheringTest {
    private static final int START_BYTES = 60;
    private static final int FRAMES = 120;

    @TempDir
    Path directory;

    private int refusedAsClosed;

    /** Each refusal leaves padding in the term, which has to get through, or be sent again, like any frame. */
    @ParameterizedTest
    @CsvSource({"2, 0, 0", "1024, 10, 0", "2, 1, 1408"})
    void closedMemorySendsNothingAndHoldsUpNoOtherFrame(int clusterSize, int lossPercent, int mtu) throws IOException {
        try (Node sender = new Node(directory, "127.0.0.1", 0, mtu, clusterSize, NO_NAMES);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            GatheringLink link = (GatheringLink) sender.connect(relay.address(), receiver);
            Random losses = new Random(1);
            relay.drop = () -> losses.nextInt(100) < lossPercent;
            Random lengths = new Random(2);
            List<byte[]> sent = new ArrayList<>();
            for (int number = 0; number < FRAMES; number++) {
                byte[] frame = frame(number, lengths.nextInt(START_BYTES, link.maxFrameLength() + 1));
                MemorySegment rest = MemorySegment.ofArray(frame).asSlice(START_BYTES);
                MemorySegment closed = closedMemory(rest.byteSize());
                driveUntil(() -> offer(link, frame, closed), sender, receiver);
                driveUntil(() -> offer(link, frame, rest), sender, receiver);
                sent.add(frame);
            }
            relay.drop = () -> false;
            byte[] last = frame(FRAMES, START_BYTES);
            driveUntil(() -> Node.offer(link, last), sender, receiver);
            sent.add(last);
            driveUntil(() -> receiver.frames.size() >= sent.size(), sender, receiver);
            assertArrayEquals(sent.toArray(), receiver.frames.toArray());
            assertEquals(FRAMES, refusedAsClosed);
        }
    }

    /** The limit is below the time after which silence alone replaces a stream. */
    @Test
    @Timeout(value = 9, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aLostWindowIsSentAgainAlthoughItsLastPaddingReachesBeyondIt() throws IOException {
        try (Node sender = new Node(directory, "127.0.0.1", 0, 0, 1024, NO_NAMES);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            GatheringLink link = (GatheringLink) sender.connect(relay.address(), receiver);
            relay.drop = () -> true;
            byte[] first = frame(0, START_BYTES);
            driveUntil(() -> Node.offer(link, first), sender, receiver);
            while (offer(link, first, closedMemory(link.maxFrameLength() - START_BYTES))) {
                sender.exchange();
            }
            driveUntil(() -> relay.dropped.get() > 2 * refusedAsClosed, sender, receiver);
            relay.drop = () -> false;
            driveUntil(() -> !receiver.frames.isEmpty(), sender, receiver);
            assertArrayEquals(new Object[] {first}, receiver.frames.toArray());
        }
    }

    /** Returns false if the link had no room. */
    private boolean offer(GatheringLink link, byte[] start, MemorySegment rest) {
        try {
            return link.offer(start, 0, START_BYTES, rest);
        } catch (IllegalStateException _) {
            refusedAsClosed++;
            return true;
        }
    }

    private static MemorySegment closedMemory(long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            return arena.allocate(bytes);
        }
    }
}

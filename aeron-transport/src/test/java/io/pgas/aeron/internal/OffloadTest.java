package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static io.pgas.aeron.internal.Node.driveUntil;
import static io.pgas.aeron.internal.Node.frame;
import static io.pgas.aeron.internal.Node.offer;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.pgas.internal.transport.Transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Frames that are longer than a datagram, and datagrams that the kernel takes or gives together. */
@Timeout(30)
class OffloadTest {
    private static final int FRAMES = 150;

    /** The relay's socket does not merge, so with it the kernel has to cut each batch at the right places. */
    @ParameterizedTest
    @CsvSource({"1408, 2, false, 0", "1216, 2, true, 2", "8960, 2, true, 2", "1408, 1024, true, 5"})
    void longFramesArriveWholeAcrossTheEndsOfTerms(
            int mtu, int clusterSize, boolean relayed, int lossPercent, @TempDir Path directory) throws IOException {
        try (Node sender = new Node(directory, "127.0.0.1", 0, mtu, clusterSize, NO_NAMES);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            Link link = sender.connect(relayed ? relay.address() : receiver.address(), receiver);
            Random losses = new Random(1);
            relay.drop = () -> losses.nextInt(100) < lossPercent;
            Random random = new Random(2);
            int payload = mtu - Sizing.FRAME_HEADER;
            List<byte[]> sent = new ArrayList<>();
            for (int number = 0; number < FRAMES; number++) {
                int[] lengths = {1, payload, payload + 1, 2 * payload, link.maxFrameLength()};
                byte[] frame =
                        new byte[number % 2 == 0 ? lengths[number % 5] : random.nextInt(1, link.maxFrameLength())];
                random.nextBytes(frame);
                driveUntil(() -> offer(link, frame), sender, receiver);
                sent.add(frame);
            }
            relay.drop = () -> false;
            sent.add(frame(FRAMES, 8));
            driveUntil(() -> offer(link, sent.getLast()), sender, receiver);
            driveUntil(() -> receiver.frames.size() >= sent.size(), sender, receiver);
            assertArrayEquals(sent.toArray(), receiver.frames.toArray());
        }
    }

    @Test
    void aMergedReadIsSplitWhereverItsFramesDoNotFollowEachOther() {
        ByteBuffer read = ByteBuffer.allocateDirect(Sizing.MAX_MTU);
        data(read, 1, 0, 0, 128);
        data(read, 1, 0, 128, 100);
        data(read, 1, 0, 512, 128); // After a loss.
        data(read, 1, 0, 640, 4096).headerType(HeaderFlyweight.HDR_TYPE_PAD);
        read.position(read.position() - 4096 + 32);
        data(read, 1, 0, 672, 64); // Where the padding's header ends.
        data(read, 1, 1, 736, 64); // In another term.
        data(read, 2, 1, 800, 64); // Of another session.
        data(read, 2, 1, 864, 32).frameLength(0); // A heartbeat.
        read.put(new ControlFrames(2, Sizing.MIN_TERM, 1408).echo(1));
        data(read, 2, 1, 864, 64).frameLength(Integer.MAX_VALUE);

        MergedDatagrams merged = new MergedDatagrams();
        merged.split(read);
        List<Integer> runs = new ArrayList<>(List.of(read.position()));
        while (merged.hasMore()) {
            merged.next(read);
            runs.add(read.position());
        }
        assertEquals(List.of(256, 160, 64, 64, 64, 32, 40, 64), runs);
    }

    @Test
    void garbageIsSplitWithoutLosingOrRepeatingAByte() {
        Random random = new Random(1);
        MergedDatagrams merged = new MergedDatagrams();
        ByteBuffer read = ByteBuffer.allocateDirect(Sizing.MAX_MTU);
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = new byte[random.nextInt(400)];
            for (int index = 0; index < bytes.length; index += 2) {
                bytes[index] = (byte) (random.nextInt(3) == 0 ? 1 << random.nextInt(8) : 0);
            }
            merged.split(read.clear().put(bytes));
            ByteBuffer joined = ByteBuffer.allocate(bytes.length).put(read.flip());
            while (merged.hasMore()) {
                merged.next(read);
                joined.put(read.flip());
            }
            assertFalse(joined.hasRemaining());
            assertArrayEquals(bytes, joined.array());
        }
    }

    @Test
    void fragmentsThatNoSenderWouldMakeYieldNoFrame() {
        int begin = 0x80;
        int end = 0x40;
        UnsafeBuffer term = new UnsafeBuffer(new byte[Sizing.MIN_TERM]);
        byte[] frame = new byte[256];
        Fragments fragments = new Fragments();
        assertEquals(-1, fragments.add(term, 32, 96, end, frame), "no beginning");
        fragments.add(term, 32, 96, begin, frame);
        assertEquals(-1, fragments.add(term, 288, 8, end, frame), "one is missing");
        fragments.add(term, 32, 96, begin, frame);
        fragments.add(term, 160, 64, 0, frame);
        assertEquals(-1, fragments.add(term, 256, 8, end, frame), "unequal lengths");
        fragments.add(term, 32, 224, begin, frame);
        assertEquals(-1, fragments.add(term, 288, 33, end, frame), "too long");
        fragments.add(term, 32, 224, begin, frame);
        assertEquals(256, fragments.add(term, 288, 32, end, frame));
    }

    private static DataHeaderFlyweight data(ByteBuffer read, int session, int term, int offset, int length) {
        DataHeaderFlyweight header = new DataHeaderFlyweight();
        header.wrap(read, read.position(), Sizing.FRAME_HEADER);
        header.sessionId(session).streamId(1).termId(term).termOffset(offset);
        header.headerType(HeaderFlyweight.HDR_TYPE_DATA).frameLength(length);
        read.position(read.position() + ((length + 31) & -32));
        return header;
    }
}

package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.testing.transport.SocketlessTransport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Processes of two users on ports of a pretended host, whose kernel is a map. */
class StampedTransportTest {
    private static final long STEP = 300_000_000;
    private static final boolean OURS = true;
    private static final boolean THEIRS = false;

    private final Map<Integer, Node> ports = new HashMap<>();
    private final Random random = new Random(1);
    private long now;
    private int checks;

    @Test
    void theKernelIsAskedAtTheHandshakeAndNeverForAFrame() {
        Node receiver = new Node(1, OURS);
        Node sender = new Node(2, OURS);
        Transport.Link there = sender.connect(1);
        Transport.Link back = receiver.connect(2);
        int before = checks;
        for (int count = 0; count < 100; count++) {
            assertTrue(offer(there, "ping") && offer(back, "pong"));
            step();
        }

        assertEquals(101, receiver.delivered.size());
        assertEquals(before, checks);
    }

    @Test
    void anotherUsersListenerIsSentNothing() {
        Node impostor = new Node(1, THEIRS);
        Transport.Link link = new Node(2, OURS).stamped.open(address(1));
        assertNeverTakes(link);

        assertEquals(List.of(), impostor.seen);
        assertTrue(link.trouble().contains("PGAS_SECRET_FILE"), link.trouble());
    }

    @Test
    void anotherUsersSenderGetsNoAnswerAndIsToldWhy() {
        Node receiver = new Node(1, OURS);
        Node stranger = new Node(2, THEIRS);
        Transport.Link link = stranger.stamped.open(address(1));
        assertNeverTakes(link);

        assertEquals(List.of(), stranger.seen);
        assertEquals(List.of(), receiver.delivered);
        assertEquals(Rejection.OTHER_USER.describe(address(1)), link.trouble());
    }

    @Test
    void aFrameWithoutTheStampIsDroppedWhereItLiesToo() {
        Node receiver = new Node(1, OURS);
        new Node(2, OURS).connect(1);
        long agreed = receiver.seen.getLast().stamp;

        for (long stamp : new long[] {0, agreed ^ 1, agreed ^ Long.MIN_VALUE}) {
            receiver.inject("short".getBytes(ISO_8859_1), stamp);
            receiver.inject(new byte[4096], stamp);
        }

        assertEquals(List.of("hello"), receiver.delivered);
        assertEquals(6, receiver.stamped.refusedFrames());
    }

    @Test
    void anAnswerIsWorthlessToWhoeverTakesThePortThatItWentTo() {
        Node receiver = new Node(1, OURS);
        Node bystander = new Node(2, OURS);
        receiver.inject(new StampHandshake.Offer(7, 8, address(2)).encode(), 0);
        byte[] bytes = bystander.inbox.remove().bytes;
        var answer = (StampHandshake.Answer) StampHandshake.decode(bytes, 0, bytes.length);
        new Node(2, THEIRS);

        receiver.inject("forged".getBytes(ISO_8859_1), 8 ^ answer.half());

        assertEquals(List.of(), receiver.delivered);
    }

    @Test
    void aLinkStopsSendingAndResendingWhenAnotherUserTakesItsPeersPort() {
        new Node(1, OURS);
        Node sender = new Node(2, OURS);
        Transport.Link link = sender.connect(1);
        assertTrue(sender.wires.getFirst().supervisor.mayResendTo(socket(1)));
        Node impostor = new Node(1, THEIRS);
        impostor.silent = true;
        step();

        assertFalse(sender.wires.getFirst().supervisor.mayResendTo(socket(1)));
        for (int sweep = 0; sweep < 2; sweep++) {
            offer(link, "unanswered");
            step();
        }
        impostor.inbox.clear();
        assertNeverTakes(link);
        assertEquals(0, impostor.inbox.size());
    }

    @Test
    void aLinkShakesHandsAgainWithAReceiverThatRestartedOrForgotIt() {
        new Node(1, OURS);
        Transport.Link link = new Node(2, OURS).connect(1);
        Node successor = new Node(1, OURS);

        for (int round = 1; round <= 2; round++) {
            assertTrue(offer(link, "lost"));
            step();
            send(link, "again");
            assertEquals(round, successor.delivered.size());
            for (int sweep = 0; sweep < 300; sweep++) {
                step();
            }
        }
        assertEquals(List.of("again", "again"), successor.delivered);
    }

    @Test
    void aListenerThatIgnoresTheHandshakeMayBeAnotherRelease() {
        new Node(1, OURS).silent = true;
        Transport.Link link = new Node(2, OURS).stamped.open(address(1));
        assertNeverTakes(link);

        assertTrue(link.trouble().contains("the same release"), link.trouble());
    }

    @Test
    void aSenderThatSkipsTheHandshakeIsAnotherRelease() {
        List<Rejection> rejections = new ArrayList<>();
        Node receiver = new Node(1, OURS);
        receiver.inbox.add(new Frame(new byte[9], 0, (reason, _) -> rejections.add(reason)));
        step();

        assertEquals(List.of(Rejection.OTHER_RELEASE), rejections);
    }

    @Test
    void garbageIsDroppedAndOffersHoldBoundedLinks() {
        Node receiver = new Node(1, OURS);
        for (int count = 0; count < 2000; count++) {
            byte[] garbage = new byte[1 + random.nextInt(40)];
            random.nextBytes(garbage);
            garbage[0] = count % 2 == 0 ? StampHandshake.OFFER : StampHandshake.ANSWER;
            receiver.inject(garbage, random.nextLong());
            receiver.inject(new StampHandshake.Offer(count, 0, address(100 + count)).encode(), 0);
        }

        assertEquals(List.of(), receiver.delivered);
        assertEquals(256, receiver.wires.size());
        for (int sweep = 0; sweep < 20; sweep++) {
            step();
        }
        assertEquals(List.of(), receiver.wires);
    }

    private void assertNeverTakes(Transport.Link link) {
        for (int attempt = 0; attempt < 5; attempt++) {
            assertFalse(offer(link, "secret"));
            step();
        }
    }

    private void send(Transport.Link link, String text) {
        if (!offer(link, text)) {
            step();
            assertTrue(offer(link, text));
        }
        step();
    }

    private void step() {
        now += STEP;
        for (int pass = 0; pass < 2; pass++) {
            ports.values().forEach(Node::poll);
        }
    }

    private Admission.Verdict lookUp(InetSocketAddress socket) {
        checks++;
        Node owner = ports.get(socket.getPort());
        return owner.ours ? new Admission.Admitted(owner.inode) : new Admission.Refused("is another user's");
    }

    private static boolean offer(Transport.Link link, String text) {
        return link.offer(text.getBytes(ISO_8859_1), 0, text.length());
    }

    private static String address(int port) {
        return "127.0.0.1:" + port;
    }

    private static InetSocketAddress socket(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
    private record Frame(byte[] bytes, long stamp, Transport.Supervisor sender) {}

    /** Takes over its port. The other user's processes admit anybody. */
    private final class Node extends SocketlessTransport {
        final Queue<Frame> inbox = new ArrayDeque<>();
        final List<Frame> seen = new ArrayList<>();
        final List<String> delivered = new ArrayList<>();
        final List<Wire> wires = new ArrayList<>();
        final long inode = random.nextLong();
        final boolean ours;
        final StampedTransport stamped;
        boolean silent;

        Node(int port, boolean ours) {
            this.ours = ours;
            Admission admission = ours ? StampedTransportTest.this::lookUp : Admission.ANYBODY;
            stamped = new StampedTransport(this, admission, address(port), () -> now, random::nextLong);
            ports.put(port, this);
        }

        Link connect(int port) {
            Link link = stamped.open(address(port));
            send(link, "hello");
            return link;
        }

        void inject(byte[] bytes, long stamp) {
            inbox.add(new Frame(bytes, stamp, (_, _) -> {}));
            poll();
        }

        void poll() {
            if (silent) {
                return;
            }
            stamped.receive(new Receiver() {
                @Override
                public void onFrame(byte[] bytes, int offset, int length) {
                    delivered.add(new String(bytes, offset, length, ISO_8859_1));
                }

                @Override
                public boolean takeInPlace(ByteBuffer frame) {
                    return delivered.add("a long frame");
                }
            });
            stamped.maintain();
        }

        @Override
        public Link open(String address) {
            wires.add(new Wire(wires, Integer.parseInt(address.substring(address.indexOf(':') + 1))));
            return wires.getLast();
        }

        @Override
        public int receive(Receiver receiver) {
            for (Frame frame = inbox.poll(); frame != null; frame = inbox.poll()) {
                seen.add(frame);
                if (frame.bytes.length < 2048 || !receiver.takeInPlace(ByteBuffer.wrap(frame.bytes))) {
                    receiver.onFrame(frame.bytes, 0, frame.bytes.length);
                }
            }
            return 0;
        }

        @Override
        public long stampOfFrame() {
            return seen.getLast().stamp;
        }

        @Override
        public void rejectFrame(Rejection reason) {
            seen.getLast().sender.onRejected(reason, stampOfFrame());
        }
    }

    private final class Wire implements Transport.Link {
        final List<Wire> open;
        final int port;
        Transport.Supervisor supervisor = (_, _) -> {};
        long stamp;

        Wire(List<Wire> open, int port) {
            this.open = open;
            this.port = port;
        }

        @Override
        public int maxFrameLength() {
            return 1184;
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length) {
            return ports.get(port)
                    .inbox
                    .add(new Frame(Arrays.copyOfRange(bytes, offset, offset + length), stamp, supervisor));
        }

        @Override
        public String trouble() {
            return "";
        }

        @Override
        public InetSocketAddress peer() {
            return ports.containsKey(port) ? socket(port) : null;
        }

        @Override
        public void stamp(long newStamp) {
            stamp = newStamp;
        }

        @Override
        public void supervise(Transport.Supervisor newSupervisor) {
            supervisor = newSupervisor;
        }

        @Override
        public void close() {
            open.remove(this);
        }
    }
}

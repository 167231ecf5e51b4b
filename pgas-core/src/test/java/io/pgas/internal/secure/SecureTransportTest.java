package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.testing.transport.SocketlessTransport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecureTransportTest {
    private static final long SECOND = 1_000_000_000;
    private static final String SECRET = "a secret that both of them know";

    private final Map<String, Node> nodes = new HashMap<>();
    private long now;

    @Test
    void framesArriveAndAreNeverInTheClear() {
        Node sender = new Node("a:1", SECRET);
        Node receiver = new Node("b:1", SECRET);
        send(sender.secure.open("b:1"), "stored value");

        assertEquals(List.of("stored value"), receiver.delivered);
        assertTrue(receiver.seen.stream().noneMatch(frame -> new String(frame, ISO_8859_1).contains("stored")));
        assertEquals(0, receiver.secure.refusedFrames() + sender.secure.refusedFrames());
    }

    @Test
    void eachLinkAndDirectionHasItsOwnKey() {
        Node first = new Node("a:1", SECRET);
        Node second = new Node("b:1", SECRET);
        send(first.secure.open("b:1"), "same");
        byte[] one = second.seen.getLast();
        send(first.secure.open("b:1"), "same");
        byte[] two = second.seen.getLast();
        send(second.secure.open("a:1"), "same");
        byte[] back = first.seen.getLast();

        assertEquals(
                3,
                List.of(one, two, back).stream()
                        .map(SecureTransportTest::ciphertext)
                        .distinct()
                        .count());
        first.inject(one);
        assertEquals(List.of("same"), first.delivered);
    }

    @Test
    void aWrongSecretGetsNoAnswerButARejection() {
        Node stranger = new Node("a:1", "another secret, just as long as ours");
        Node receiver = new Node("b:1", SECRET);
        Transport.Link link = stranger.secure.open("b:1");
        for (int attempt = 0; attempt < 5; attempt++) {
            assertFalse(link.offer(new byte[8], 0, 8));
            now += SECOND;
            exchange();
        }

        assertEquals(5, receiver.secure.refusedFrames());
        assertEquals(List.of(), stranger.seen);
        assertEquals(0, receiver.secure.knownSenders());
        assertEquals(Collections.nCopies(5, Rejection.OTHER_SECRET), receiver.rejections);
    }

    @Test
    void everyAlteredBitAndEveryTruncationIsRefused() {
        Node sender = new Node("a:1", SECRET);
        Node receiver = new Node("b:1", SECRET);
        Transport.Link link = sender.secure.open("b:1");
        send(link, "first");
        now += SECOND;
        assertTrue(link.offer("second".getBytes(ISO_8859_1), 0, 6));
        List<byte[]> withheld = List.copyOf(receiver.inbox);
        receiver.inbox.clear();
        assertEquals(2, withheld.size(), "an offer and a sealed frame");

        long forgeries = 0;
        for (byte[] frame : withheld) {
            for (int bit = 0; bit < frame.length * 8; bit++, forgeries += 2) {
                byte[] altered = frame.clone();
                altered[bit / 8] ^= (byte) (1 << bit % 8);
                receiver.inject(altered);
                receiver.inject(Arrays.copyOf(frame, bit / 8));
            }
        }
        assertEquals(forgeries, receiver.secure.refusedFrames());
        withheld.forEach(receiver::inject);
        assertEquals(List.of("first", "second"), receiver.delivered);
    }

    @Test
    void aRecordingIsRefusedByItsReceiverAndByThatOnesSuccessor() {
        Node sender = new Node("a:1", SECRET);
        Node receiver = new Node("b:1", SECRET);
        send(sender.secure.open("b:1"), "add one");
        List<byte[]> recording = List.copyOf(receiver.seen);

        recording.forEach(receiver::inject);
        assertEquals(List.of("add one"), receiver.delivered);
        assertEquals(recording.size(), receiver.secure.refusedFrames());

        Node restarted = new Node("b:1", SECRET);
        recording.forEach(restarted::inject);
        exchange();
        recording.forEach(restarted::inject);
        assertEquals(List.of(), restarted.delivered);
    }

    @Test
    void aLinkFollowsARestartedReceiverAndIsNotTurnedBackByAnOldAnswer() {
        Node sender = new Node("a:1", SECRET);
        new Node("b:1", SECRET);
        Transport.Link link = sender.secure.open("b:1");
        send(link, "before");
        byte[] oldAnswer = sender.seen.getFirst();

        Node restarted = new Node("b:1", SECRET);
        now += SECOND;
        send(link, "lost with the old key");
        sender.inject(oldAnswer);
        send(link, "after");

        assertEquals(List.of("after"), restarted.delivered);
        assertEquals(1, sender.secure.refusedFrames());
    }

    @Test
    void keysChangeWithoutLosingAFrame() {
        Node sender = new Node("a:1", SECRET, 10_000);
        Node receiver = new Node("b:1", SECRET);
        Transport.Link link = sender.secure.open("b:1");
        List<String> texts = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
        for (String text : texts) {
            send(link, text);
            now += SECOND / 4;
        }

        assertEquals(texts, receiver.delivered);
        assertNotEquals(1, receiver.secure.knownSenders());
        now += 100 * SECOND;
        exchange();
        assertEquals(0, receiver.secure.knownSenders());
    }

    @Test
    void garbageAndRecordedOffersTakeBoundedMemoryAndEvictNoMember() {
        Node member = new Node("a:1", SECRET);
        Node receiver = new Node("b:1", SECRET);
        Transport.Link link = member.secure.open("b:1");
        send(link, "before");
        Random random = new Random(1);
        Handshake recorded = new Handshake(new Secret(SECRET.getBytes(ISO_8859_1)));
        for (int count = 0; count < 3000; count++) {
            byte[] garbage = new byte[1 + random.nextInt(200)];
            random.nextBytes(garbage);
            garbage[0] = (byte) (Handshake.OFFER + count % 3);
            receiver.inject(garbage);
            receiver.inject(recorded.encode(new Handshake.Offer(new UUID(1, count), 1, "gone:" + count)));
        }
        send(link, "after");

        assertEquals(List.of("before", "after"), receiver.delivered);
        assertEquals(3000, receiver.secure.refusedFrames());
        assertEquals(1025, receiver.secure.knownSenders());
        assertEquals(64, receiver.openLinks);
    }

    /** Either end may be a step ahead, or two while the other still has the old secret. */
    @ParameterizedTest
    @ValueSource(strings = {"srsrsr", "rsrsrs", "ssrrsr", "ssrrrs", "rrssrs"})
    void aChangeOfSecretLosesNoFrame(String order) {
        Node sender = new Node("a:1", SECRET);
        Node receiver = new Node("b:1", SECRET);
        Secrets added = sender.secrets.withNewSecret();
        List<Secrets> steps =
                List.of(added, added.usingNewest(), added.usingNewest().withoutUnused());
        Transport.Link link = sender.secure.open("b:1");
        List<String> sent = new ArrayList<>();
        for (char end : ("-" + order).toCharArray()) {
            if (end != '-') {
                Node node = end == 's' ? sender : receiver;
                node.secrets = steps.get(steps.indexOf(node.secrets) + 1);
            }
            // For longer than a receiver remembers a sender that it hears no offer from.
            for (int count = 0; count < 140; count++) {
                exchange();
                sent.add(Integer.toString(sent.size()));
                send(link, sent.getLast());
                now += SECOND / 2;
            }
        }

        assertEquals(sent, receiver.delivered);
    }

    @Test
    void aDroppedSecretEndsTheKeysOfBothDirectionsAtOnce() {
        Node updated = new Node("a:1", SECRET);
        Node stale = new Node("b:1", SECRET);
        Transport.Link toStale = updated.secure.open("b:1");
        Transport.Link fromStale = stale.secure.open("a:1");
        send(toStale, "before");
        send(fromStale, "before");

        updated.secrets = updated.secrets.withNewSecret().usingNewest().withoutUnused();
        exchange();
        for (int attempt = 0; attempt < 3; attempt++) {
            assertFalse(toStale.offer(new byte[8], 0, 8));
            send(fromStale, "after");
            now += SECOND;
        }

        assertEquals(List.of("before"), updated.delivered);
        assertEquals(List.of("before"), stale.delivered);
        assertEquals(Collections.nCopies(2, Rejection.OTHER_SECRET), updated.rejections);
    }

    private void send(Transport.Link link, String text) {
        byte[] bytes = text.getBytes(ISO_8859_1);
        if (!link.offer(bytes, 0, bytes.length)) {
            exchange();
            assertTrue(link.offer(bytes, 0, bytes.length));
        }
        exchange();
    }

    private void exchange() {
        for (int pass = 0; pass < 2; pass++) {
            nodes.values().forEach(Node::poll);
        }
    }

    private static String ciphertext(byte[] frame) {
        return new String(frame, FrameCipher.HEADER_BYTES, frame.length - FrameCipher.HEADER_BYTES, ISO_8859_1);
    }

    private final class Node extends SocketlessTransport {
        final Queue<byte[]> inbox = new ArrayDeque<>();
        final List<byte[]> seen = new ArrayList<>();
        final List<String> delivered = new ArrayList<>();
        final List<Rejection> rejections = new ArrayList<>();
        final SecureTransport secure;
        Secrets secrets;
        int openLinks;

        Node(String address, String secret) {
            this(address, secret, Long.MAX_VALUE);
        }

        Node(String address, String secret, long bytesPerKey) {
            secrets = Secrets.of(new Secret(secret.getBytes(ISO_8859_1)));
            secure = new SecureTransport(this, () -> secrets, address, () -> now, bytesPerKey);
            nodes.put(address, this);
        }

        void inject(byte[] frame) {
            inbox.add(frame);
            poll();
        }

        void poll() {
            secure.receive((bytes, offset, length) -> delivered.add(new String(bytes, offset, length, ISO_8859_1)));
            secure.maintain();
        }

        @Override
        public Link open(String address) {
            openLinks++;
            return new Link() {
                @Override
                public int maxFrameLength() {
                    return 1184;
                }

                @Override
                public boolean offer(byte[] bytes, int offset, int length) {
                    Node target = nodes.get(address);
                    return target != null && target.inbox.add(Arrays.copyOfRange(bytes, offset, offset + length));
                }

                @Override
                public String trouble() {
                    return "";
                }

                @Override
                public void close() {
                    openLinks--;
                }
            };
        }

        @Override
        public void rejectFrame(Rejection reason) {
            rejections.add(reason);
        }

        @Override
        public int receive(Receiver receiver) {
            for (byte[] frame = inbox.poll(); frame != null; frame = inbox.poll()) {
                seen.add(frame);
                receiver.onFrame(frame, 0, frame.length);
            }
            return 0;
        }
    }
}

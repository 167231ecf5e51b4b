package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static io.pgas.aeron.internal.Node.driveUntil;
import static io.pgas.aeron.internal.Node.frame;
import static io.pgas.aeron.internal.Node.offer;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgas.PgasException;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.Transport.Link;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class LinkTest {
    private static final String LOOPBACK = "127.0.0.1";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"0, 2, 400", "1408, 2, 8000", "0, 1024, 1000"})
    void framesOfEveryLengthFlowWithoutTheProgressThread(int mtu, int clusterSize, int count) {
        try (Node sender = new Node(directory, LOOPBACK, 0, mtu, clusterSize, NO_NAMES);
                Node receiver = new Node(directory)) {
            Link link = sender.connect(receiver.address(), receiver);
            List<byte[]> frames = randomFrames(link, count);
            stream(link, frames, sender, receiver);
            assertArrayEquals(frames.toArray(), receiver.frames.toArray());
        }
    }

    @Test
    void anInterruptedVirtualThreadCanDriveTrafficAndMeetANewPeer() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                Node newcomer = new Node(directory)) {
            Link link = sender.connect(receiver.address(), receiver);
            Link late = newcomer.transport.open(receiver.address());
            driveUntil(() -> late.trouble().startsWith("no answer"), newcomer);
            FutureTask<Boolean> traffic = new FutureTask<>(() -> {
                Thread.currentThread().interrupt();
                stream(link, randomFrames(link, 200), sender, receiver);
                return Thread.interrupted();
            });
            Thread.startVirtualThread(traffic);
            assertTrue(traffic.get(), "the interrupt is kept");
            driveUntil(() -> offer(late, frame(7, 8)), newcomer, receiver);
            driveUntil(() -> receiver.frames.size() == 201, newcomer, receiver);
        }
    }

    @Test
    void lostDatagramsAreSentAgainWhileBothSidesSleep() throws Exception {
        try (Node sender = new Node(directory, LOOPBACK, 0, 1408, 1024, NO_NAMES);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            Random random = new Random(1);
            relay.drop = () -> random.nextInt(5) == 0;
            Link link = sender.transport.open(relay.address());
            List<byte[]> frames = randomFrames(link, 1000);
            CompletableFuture<Void> received = CompletableFuture.runAsync(() -> {
                while (receiver.frames.size() < frames.size()) {
                    progress(receiver);
                }
            });
            for (int next = 0; !received.isDone(); progress(sender)) {
                while (next < frames.size() && offer(link, frames.get(next))) {
                    next++;
                }
            }
            assertArrayEquals(frames.toArray(), receiver.frames.toArray());
            assertTrue(relay.dropped.get() > 50);
        }
    }

    @Test
    @Tag("slow")
    void aLostLastDatagramIsSentAgain() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            Link link = sender.connect(relay.address(), receiver);
            relay.drop = () -> true;
            assertTrue(offer(link, frame(1, 8)));
            driveUntil(() -> relay.dropped.get() > 1, sender);
            relay.drop = () -> false;
            driveUntil(() -> receiver.frames.size() == 1, sender, receiver);
        }
    }

    @Test
    @Tag("slow")
    void aLinkFindsALateListenerAndItsSuccessorOnTheSamePort() {
        int port;
        try (Node placeholder = new Node(directory)) {
            port = placeholder.transport.port();
        }
        try (Node sender = new Node(directory)) {
            Link link = sender.transport.open(LOOPBACK + ":" + port);
            for (int incarnation = 0; incarnation < 2; incarnation++) {
                driveUntil(() -> link.trouble().startsWith("nothing listens on UDP 127.0.0.1:" + port), sender);
                try (Node receiver = new Node(directory, LOOPBACK, port, 0, 2, NO_NAMES)) {
                    driveUntil(() -> link.trouble().isEmpty(), sender, receiver);
                    driveUntil(() -> offer(link, frame(1, 8)) && !receiver.frames.isEmpty(), sender, receiver);
                }
                assertTrue(offer(link, frame(2, 8)));
            }
        }
    }

    @Test
    void aNameIsRetriedAndFollowedWhileOtherLinksWork() {
        CompletableFuture<Void> answer = new CompletableFuture<>();
        AtomicReference<InetAddress> known = new AtomicReference<>();
        Resolver resolver = name -> {
            answer.join();
            if (known.get() == null) {
                throw new UnknownHostException("unknown");
            }
            return new InetAddress[] {known.get()};
        };
        try (Node sender = new Node(directory, LOOPBACK, 0, 0, 2, resolver);
                Node receiver = new Node(directory)) {
            Link named = sender.transport.open("peer:" + receiver.transport.port());
            assertEquals(1408, ((AeronLink) named).mtu());
            sender.connect(receiver.address(), receiver);
            assertEquals("the name peer is still being looked up", named.trouble());
            answer.complete(null);
            driveUntil(() -> named.trouble().startsWith("the name peer does not resolve (unknown)"), sender);
            assertFalse(offer(named, frame(1, 8)));
            known.set(InetAddress.ofLiteral("127.0.0.2"));
            driveUntil(() -> named.trouble().startsWith("nothing listens"), sender);
            known.set(InetAddress.ofLiteral(LOOPBACK));
            driveUntil(() -> offer(named, frame(1, 8)), sender, receiver);
            driveUntil(() -> receiver.frames.size() == 1, sender, receiver);
        }
    }

    @Test
    void aLinkFindsTheOneOfANamesAddressesAtWhichThePeerListens() {
        Resolver resolver =
                _ -> new InetAddress[] {InetAddress.ofLiteral("127.0.0.2"), InetAddress.ofLiteral(LOOPBACK)};
        try (Node sender = new Node(directory, LOOPBACK, 0, 0, 2, resolver);
                Node receiver = new Node(directory)) {
            Link link = sender.connect("peer:" + receiver.transport.port(), receiver);
            assertEquals(
                    new InetSocketAddress(InetAddress.ofLiteral(LOOPBACK), receiver.transport.port()), link.peer());
        }
    }

    @Test
    void aLinkShortensItsDatagramsUntilThePathCarriesThem() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            relay.dropLength = length -> length > 1232;
            Link link = sender.connect(relay.address(), receiver);
            for (int longest : new int[] {1408, 1216}) {
                driveUntil(() -> offer(link, frame(1, link.maxFrameLength())), sender, receiver);
                driveUntil(() -> offer(link, frame(2, 8)), sender, receiver);
                driveUntil(() -> ((AeronLink) link).mtu() == longest, sender, receiver);
            }
            driveUntil(() -> offer(link, frame(3, link.maxFrameLength())), sender, receiver);
            driveUntil(() -> !receiver.frames.isEmpty(), sender, receiver);
            assertArrayEquals(new Object[] {frame(3, link.maxFrameLength())}, receiver.frames.toArray());
        }
    }

    @Test
    void aStampArrivesWithItsFrameAndComesBackWithARejection() {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory)) {
            Link link = sender.connect(receiver.address(), receiver);
            List<Object> seen = new ArrayList<>();
            link.supervise((reason, stamp) -> seen.addAll(List.of(reason, stamp)));
            link.stamp(-42);
            assertTrue(offer(link, frame(1, 8)));
            driveUntil(
                    () -> {
                        receiver.transport.receive((_, _, _) -> {
                            seen.add(receiver.transport.stampOfFrame());
                            receiver.transport.rejectFrame(Rejection.OTHER_USER);
                        });
                        return seen.size() == 3;
                    },
                    sender);
            assertEquals(List.of(-42L, Rejection.OTHER_USER, -42L), seen);
        }
    }

    @Test
    void nothingIsSentAgainWithoutTheSupervisorsConsent() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            Link link = sender.connect(relay.address(), receiver);
            List<InetSocketAddress> askers = new ArrayList<>();
            link.supervise(new Transport.Supervisor() {
                @Override
                public void onRejected(Rejection reason, long stamp) {}

                @Override
                public boolean mayResendTo(InetSocketAddress asker) {
                    askers.add(asker);
                    return askers.size() > 5;
                }
            });
            relay.dropLength = length -> length > 100;
            assertTrue(offer(link, frame(1, 200)));
            driveUntil(() -> relay.dropped.get() > 0, sender);
            relay.dropLength = _ -> false;
            assertTrue(offer(link, frame(2, 8)));
            driveUntil(() -> !receiver.frames.isEmpty(), sender, receiver);
            assertTrue(askers.size() > 5, askers.toString());
            assertEquals(link.peer(), askers.getFirst());
        }
    }

    @Test
    void aStreamTakesDatagramsOnlyFromTheSocketThatSetItUp() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            Link link = sender.connect(relay.address(), receiver);
            relay.dropLength = length -> length > 100;
            assertTrue(offer(link, frame(1, 200)));
            driveUntil(() -> relay.dropped.get() > 0, sender);
            long before = receiver.transport.refusedFrames();

            relay.sendAsStranger(relay.lastDropped);

            driveUntil(() -> receiver.transport.refusedFrames() > before || !receiver.frames.isEmpty(), receiver);
            assertEquals(0, receiver.frames.size());
        }
    }

    @Test
    void framesCrossIpv6() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) != null, "this host has no IPv6");
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory, "[::1]", 0, 0, 2, NO_NAMES)) {
            Link link = sender.connect(receiver.address(), receiver);
            stream(link, List.of(frame(1, link.maxFrameLength())), sender, receiver);
            assertEquals(65_440, receiver.frames.getFirst().length);
        }
    }

    @Test
    void manyLinksOpenAtOnce() {
        try (Node sender = new Node(directory, LOOPBACK, 0, 0, 128, NO_NAMES);
                Node receiver = new Node(directory)) {
            List<Link> links = new ArrayList<>();
            for (int index = 0; index < 128; index++) {
                links.add(sender.transport.open(receiver.address()));
            }
            for (Link link : links) {
                driveUntil(() -> offer(link, frame(1, 8)), sender, receiver);
            }
            driveUntil(() -> receiver.frames.size() == links.size(), sender, receiver);
        }
    }

    @Test
    @Tag("slow")
    void aClosedLinkDeliversItsLastFrameAndFreesItsLog() throws IOException {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory)) {
            Link link = sender.connect(receiver.address(), receiver);
            assertTrue(offer(link, frame(1, 8)));
            link.close();
            assertFalse(offer(link, frame(2, 8)));
            long logs = countPublications();
            assertTrue(logs > 0);
            while (countPublications() == logs) {
                progress(sender);
                receiver.exchange();
            }
            assertEquals(1, receiver.frames.size());
        }
    }

    private static long countPublications() throws IOException {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains("pgas-aeron-publication"))
                    .map(line -> line.split(" +", -1)[4])
                    .distinct()
                    .count();
        }
    }

    @Test
    void strayDatagramsDoNoHarm() throws Exception {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory);
                DatagramSocket stray = new DatagramSocket(0, InetAddress.ofLiteral(LOOPBACK))) {
            Random random = new Random(2);
            for (int index = 0; index < 300; index++) {
                byte[] bytes = new byte[8 + random.nextInt(80)];
                random.nextBytes(bytes);
                bytes[4] = 0; // Aeron's version, then each of its frame types.
                bytes[6] = (byte) (index % 8);
                bytes[7] = 0;
                stray.send(new DatagramPacket(bytes, bytes.length, stray.getLocalAddress(), receiver.transport.port()));
                receiver.exchange();
            }
            stream(sender.connect(receiver.address(), receiver), List.of(frame(1, 8)), sender, receiver);
            assertArrayEquals(new Object[] {frame(1, 8)}, receiver.frames.toArray());
        }
    }

    @Test
    void anIdleTransportSleepsInsteadOfPolling() {
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory)) {
            stream(sender.connect(receiver.address(), receiver), List.of(frame(1, 8)), sender, receiver);
            int rounds = 0;
            for (long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(500); System.nanoTime() - end < 0; ) {
                progress(sender);
                receiver.exchange();
                rounds++;
            }
            assertTrue(rounds < 40, rounds + " rounds");
        }
    }

    @Test
    void closingRemovesTheDirectoryAndDisablesLinks() {
        Node node = new Node(directory);
        Link link = node.connect(node.address(), node);
        node.close();
        node.close();
        node.transport.wake();
        assertFalse(Files.exists(node.directory));
        assertFalse(offer(link, frame(1, 8)));
        assertEquals(0, node.exchange());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", ":1", "host:", "host:65536", "host:1|mtu=2"})
    void aMalformedAddressIsRefused(String address) {
        try (Node node = new Node(directory)) {
            PgasException refusal = assertThrows(PgasException.class, () -> node.transport.open(address));
            assertTrue(refusal.getMessage().contains("write host:port"));
        }
    }

    private static List<byte[]> randomFrames(Link link, int count) {
        Random random = new Random(count);
        List<byte[]> frames = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            int longest = link.maxFrameLength();
            frames.add(frame(number, random.nextBoolean() ? longest : random.nextInt(4, longest)));
        }
        return frames;
    }

    private static void stream(Link link, List<byte[]> frames, Node sender, Node receiver) {
        for (int next = 0; receiver.frames.size() < frames.size(); ) {
            while (next < frames.size() && offer(link, frames.get(next))) {
                next++;
            }
            sender.exchange();
            receiver.exchange();
        }
    }

    /** Does one round of what the progress thread does. */
    private static void progress(Node node) {
        if (node.exchange() + node.transport.maintain() == 0) {
            node.transport.sleep(Long.MAX_VALUE);
        }
    }
}

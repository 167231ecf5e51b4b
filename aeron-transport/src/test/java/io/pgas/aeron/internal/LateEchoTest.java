package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static io.pgas.aeron.internal.Node.driveUntil;
import static io.pgas.aeron.internal.Node.frame;
import static io.pgas.aeron.internal.Node.offer;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** After a peer's pause a sender waits long for each echo, and meanwhile leaves the receiver's NAKs unanswered. */
@Timeout(9)
class LateEchoTest {
    private static final int SHORTEST_TERMS = 1024;
    private static final Duration PAUSE = Duration.ofMillis(500);

    @Test
    void naksThatLedToNoResendDoNotShortenDatagrams(@TempDir Path directory) throws Exception {
        try (Node sender = new Node(directory, "127.0.0.1", 0, 0, SHORTEST_TERMS, NO_NAMES);
                Node receiver = new Node(directory);
                Relay relay = new Relay(receiver)) {
            AeronLink link = (AeronLink) sender.connect(relay.address(), receiver);
            int mtu = link.mtu();
            byte[] frame = frame(1, link.maxFrameLength());
            // A quarter of a term brings an echo frame.
            for (int sent = 0; sent < 3; sent++) {
                driveUntil(() -> offer(link, frame), sender, receiver);
                sender.exchange();
            }
            Thread.sleep(PAUSE);
            driveUntil(() -> receiver.frames.size() == 3, sender, receiver);
            driveUntil(() -> offer(link, frame(2, 8)), sender, receiver);
            driveUntil(() -> receiver.frames.size() == 4, sender, receiver);

            // The frame is lost, then its first resend, and the echo frame behind that.
            AtomicInteger longOnes = new AtomicInteger();
            AtomicInteger afterResend = new AtomicInteger();
            relay.dropLength = length -> length > Sizing.MIN_MTU
                    ? longOnes.incrementAndGet() <= 2
                    : longOnes.get() == 2 && afterResend.incrementAndGet() == 1;
            driveUntil(() -> offer(link, frame(3, 4000)), sender, receiver);
            driveUntil(() -> longOnes.get() > 0, sender, receiver);
            driveUntil(() -> offer(link, frame(4, 8)), sender, receiver);
            driveUntil(() -> receiver.frames.size() == 6 || link.mtu() != mtu, sender, receiver);
            assertEquals(mtu, link.mtu());
        }
    }
}

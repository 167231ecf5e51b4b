package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.NO_NAMES;
import static io.pgas.aeron.internal.Node.driveUntil;
import static io.pgas.aeron.internal.Node.frame;
import static io.pgas.aeron.internal.Node.offer;

import io.pgas.internal.transport.Transport.Link;
import java.lang.reflect.Field;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Links whose terms have grown. The limit is below the time after which silence alone replaces a stream. */
@Timeout(value = 9, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class TermGrowthTest {
    @Test
    void aGrownLinkReachesAPeerThatHasRestarted(@TempDir Path directory) throws ReflectiveOperationException {
        try (Node sender = new Node(directory)) {
            Link link;
            int port;
            try (Node receiver = new Node(directory)) {
                port = receiver.transport.port();
                link = sender.connect(receiver.address(), receiver);
                deliver(link, sender, receiver);
                pretendALongDelay(link);
                driveUntil(() -> offer(link, frame(1, 8)) && link.longPathBytes() > 0, sender, receiver);
                deliver(link, sender, receiver);
            }
            try (Node successor = new Node(directory, "127.0.0.1", port, 0, 2, NO_NAMES)) {
                deliver(link, sender, successor);
            }
        }
    }

    private static void deliver(Link link, Node sender, Node receiver) {
        receiver.frames.clear();
        driveUntil(
                () -> {
                    boolean _ = offer(link, frame(1, 8));
                    return !receiver.frames.isEmpty();
                },
                sender,
                receiver);
    }

    /** A link on loopback never grows by itself. */
    private static void pretendALongDelay(Link link) throws ReflectiveOperationException {
        field(link, "mayGrow").set(link, true);
        RoundTrips roundTrips = ((FrameWriter) field(link, "writer").get(link)).stream.roundTrips;
        field(roundTrips, "fillsTerm").set(roundTrips, true);
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}

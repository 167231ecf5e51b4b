package io.pgas.cli.internal.linktest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.RouteKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's findings, as ranks pass them to each other.
 *
 * <pre>
 * host name, padded with zeros: 64 | for each target rank:  route + 1, or 0 if dead: 4 | speed: 8 | retest, or 0: 8
 * </pre>
 *
 * @param links the links from this rank, by target; its own place holds a filler
 */
record Row(String host, List<Link> links) {
    private static final int HOST_BYTES = 64;
    private static final int LINK_BYTES = 20;
    private static final int DEAD = 0;
    private static final List<RouteKind> ROUTES = List.of(RouteKind.values());

    static int byteSize(int ranks) {
        return HOST_BYTES + LINK_BYTES * ranks;
    }

    static Row decode(int from, int ranks, byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        List<Link> links = new ArrayList<>();
        for (int to = 0; to < ranks; to++) {
            int route = buffer.position(HOST_BYTES + to * LINK_BYTES).getInt();
            Speed speed = new Speed(buffer.getFloat(), buffer.getFloat());
            Speed retest = new Speed(buffer.getFloat(), buffer.getFloat());
            links.add(
                    route == DEAD
                            ? new Link.Dead(from, to)
                            : new Link.Live(
                                    from,
                                    to,
                                    ROUTES.get(route - 1),
                                    speed,
                                    retest.latencyNanos() == 0 ? null : retest));
        }
        return new Row(new String(bytes, 0, HOST_BYTES, UTF_8).replace("\0", ""), links);
    }

    byte[] encode() {
        ByteBuffer buffer = ByteBuffer.allocate(byteSize(links.size()));
        buffer.put(Arrays.copyOf(host.getBytes(UTF_8), HOST_BYTES));
        for (Link link : links) {
            if (link instanceof Link.Live live) {
                buffer.position(HOST_BYTES + live.to() * LINK_BYTES).putInt(ROUTES.indexOf(live.route()) + 1);
                put(buffer, live.speed());
                put(buffer, live.retest());
            }
        }
        return buffer.array();
    }

    private static void put(ByteBuffer buffer, @Nullable Speed speed) {
        if (speed != null) {
            buffer.putFloat(speed.latencyNanos()).putFloat(speed.bytesPerSecond());
        }
    }
}

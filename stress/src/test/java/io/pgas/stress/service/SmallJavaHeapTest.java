package io.pgas.stress.service;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A holder with little Java heap, and clients that all move the longest values at once. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
@Tag("processes")
class SmallJavaHeapTest {
    private static final int CLIENTS = Integer.getInteger("pgas.budget.clients", 10);
    private static final int VALUE_BYTES = 16 << 20;

    /** With this the JVM takes 128 MiB for its heap, as it does in a container of 512 MiB. */
    private static final String CONTAINER = "-XX:MaxRAM=512m";

    @Test
    @Tag("slow")
    void aHolderInASmallContainerServesEveryClient() {
        try (Ranks ranks = service()) {
            Child holder = ranks.program(PgasCommand.class, "serve")
                    .jvmOptions(CONTAINER, "-XX:+ExitOnOutOfMemoryError")
                    .start(0);
            holder.awaitLine("joined");
            // Each client holds several copies of a value while it encodes and decodes one.
            ranks.program(Clients.class, Integer.toString(CLIENTS))
                    .jvmOptions("-Xmx" + (256 + 80 * CLIENTS) + "m")
                    .startClient("clients")
                    .awaitLine("done", Duration.ofMinutes(10));
            assertTrue(holder.isAlive(), holder::transcript);
        }
    }

    @Test
    void aValueThatTheJavaHeapCannotHoldFailsItsCallAlone() {
        try (Ranks ranks = service()) {
            ranks.program(PgasCommand.class, "serve")
                    .jvmOptions("-Xmx20m")
                    .start(0)
                    .awaitLine("joined");
            ranks.program(Overreacher.class).startClient("client").awaitSuccess();
        }
    }

    private static Ranks service() {
        return new Ranks(1, Layout.AERON).env("PGAS_MODE", "service").env("PGAS_SEEDS", "127.0.0.1:" + Ports.free());
    }

    private static byte[] value(int mark, int bytes) {
        byte[] value = new byte[bytes];
        Arrays.fill(value, (byte) mark);
        return value;
    }

    /** Returns the mark of a value, which must be whole. */
    private static int markOf(byte[] value) {
        assertEquals(VALUE_BYTES, value.length);
        assertTrue(Arrays.equals(value, 0, VALUE_BYTES - 1, value, 1, VALUE_BYTES), "a value is mixed");
        return value[0];
    }

    static final class Clients {
        public static void main(String[] arguments) {
            List<Pgas> clients = IntStream.range(0, Integer.parseInt(arguments[0]))
                    .mapToObj(_ -> Pgas.join(
                            PgasConfig.builder().environment().jmx(false).build()))
                    .toList();

            together(clients, (client, number) -> assertNull(map(client).put(number, value(number, VALUE_BYTES))));
            together(
                    clients,
                    (client, number) -> assertEquals(number, markOf(map(client).get(number))));
            together(clients, (client, number) -> {
                assertEquals(number, markOf(map(client).put(number, value(number + 1, VALUE_BYTES))));
            });
            together(
                    clients,
                    (client, number) ->
                            assertEquals(number + 1, markOf(map(client).remove(number))));
            assertTrue(map(clients.getFirst()).isEmpty());

            Set<Integer> marks = ConcurrentHashMap.newKeySet();
            together(
                    clients,
                    (client, number) -> queue(client).addAll(List.of(new byte[1], value(number, VALUE_BYTES))));
            together(clients, (client, _) -> {
                List<byte[]> drained = new ArrayList<>();
                assertEquals(2, queue(client).drainTo(drained, 2));
                drained.stream().filter(each -> each.length > 1).forEach(each -> marks.add(markOf(each)));
            });
            assertEquals(clients.size(), marks.size());

            marks.clear();
            together(clients, (client, number) -> jobs(client).submit(value(number, VALUE_BYTES)));
            together(clients, (client, _) -> {
                WorkQueue.Claim<byte[]> claim = jobs(client).poll(Duration.ofHours(1));
                marks.add(markOf(claim.job()));
                assertEquals(1, claim.attempt());
                assertTrue(claim.acknowledge());
            });
            assertEquals(clients.size(), marks.size());
            IO.println("done");
        }

        private static void together(List<Pgas> clients, ObjIntConsumer<Pgas> work) {
            CompletableFuture.allOf(IntStream.range(0, clients.size())
                            .mapToObj(number -> CompletableFuture.runAsync(
                                    () -> work.accept(clients.get(number), number),
                                    Thread.ofPlatform().daemon()::start))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        }

        private static GlobalQueue<byte[]> queue(Pgas client) {
            return GlobalQueue.open(client, "queue", Codec.BYTES);
        }

        private static WorkQueue<byte[]> jobs(Pgas client) {
            return WorkQueue.open(client, "jobs", Codec.BYTES);
        }
    }

    static final class Overreacher {
        public static void main(String[] arguments) {
            try (Pgas client = Pgas.join()) {
                GlobalMap<Integer, byte[]> map = map(client);
                map.set(1, value(1, 100));
                long connections = client.metrics().getConnectionsOpened();
                PgasException failure = assertThrows(PgasException.class, () -> map.set(2, value(2, VALUE_BYTES)));
                assertTrue(failure.getMessage().matches(".*OutOfMemoryError.*larger Java heap"), failure::toString);
                assertFalse(map.containsKey(2));
                assertArrayEquals(value(1, 100), map.get(1));
                assertEquals(connections, client.metrics().getConnectionsOpened());
            }
        }
    }

    private static GlobalMap<Integer, byte[]> map(Pgas client) {
        return GlobalMap.open(client, "map", Codec.INTEGER, Codec.BYTES);
    }
}

package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the examples of the pages on collections, which {@link RecipesAreRunTest} holds equal to these. */
class CollectionRecipesTest {
    private final Map<String, Long> reported = new ConcurrentHashMap<>();

    @Test
    void codecs() {
        enum Side {
            BUY,
            SELL
        }
        record Order(String symbol, Side side, long quantity, List<UUID> fills) {}

        Codec<Side> sides = Codec.ofEnum(Side.class);
        Codec<Order> orders = Codec.ofRecord(Order.class);
        Codec<LocalDate> dates = Codec.of(
                "epoch-day/1",
                LocalDate.class,
                date -> Codec.LONG.encode(date.toEpochDay()),
                bytes -> LocalDate.ofEpochDay(Codec.LONG.decode(bytes)));

        Order order = new Order("A", Side.SELL, 3, List.of(UUID.randomUUID()));
        assertEquals(Side.BUY, sides.decode(sides.encode(Side.BUY)));
        assertEquals(order, orders.decode(orders.encode(order)));
        assertEquals(LocalDate.of(1969, 7, 20), dates.decode(dates.encode(LocalDate.of(1969, 7, 20))));
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aList(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            cluster.run(pgas -> {
                GlobalList<String> log = GlobalList.open(pgas, "log", Codec.STRING);
                log.add("rank " + pgas.rank() + " is up");
                pgas.barrier();
                log.forEach(IO::println);

                assertEquals(
                        List.of("rank 0 is up", "rank 1 is up"),
                        log.stream().sorted().toList());
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aMap(RouteKind route) {
        List<String> paths = List.of("/a", "/index.html", "/a");
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            cluster.run(pgas -> {
                GlobalMap<String, Long> hits = GlobalMap.open(pgas, "hits", Codec.STRING, Codec.LONG);
                hits.addAndGet("/index.html", 1);

                try (BufferedAdder<String> adder = hits.bufferedAdder()) {
                    paths.forEach(path -> adder.add(path, 1));
                }
                pgas.barrier();
                hits.localEntrySet().forEach(entry -> report(entry.getKey(), entry.getValue()));
            });
        }
        assertEquals(Map.of("/a", 4L, "/index.html", 4L), reported);
    }

    @Test
    void aCounter() {
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN)) {
            Pgas pgas = cluster.rank(0);
            GlobalCounter tickets = GlobalCounter.open(pgas, "tickets");
            long mine = tickets.incrementAndGet();

            assertEquals(1, mine);
        }
    }

    @Test
    void queues() {
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN)) {
            Pgas pgas = cluster.rank(0);

            BlockingQueue<String> jobs = GlobalQueue.open(pgas, "jobs", Codec.STRING);

            GlobalQueue<byte[]> frames = GlobalQueue.builder(pgas, "frames", Codec.BYTES)
                    .capacity(1024)
                    .home(0)
                    .open();

            assertEquals(Integer.MAX_VALUE, jobs.remainingCapacity());
            assertEquals(1024, frames.remainingCapacity());
        }
    }

    @Test
    void aWorkerSetsAsideAJobThatKeepsFailing() {
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN)) {
            Pgas pgas = cluster.rank(0);
            WorkQueue<String> earlier = WorkQueue.open(pgas, "thumbnails", Codec.STRING);
            earlier.submit("poison.png");
            for (int attempt = 0; attempt < 5; attempt++) {
                earlier.poll(Duration.ofHours(1)).release();
            }
            // New and released jobs alternate, so after this one it is the poison's turn.
            earlier.submit("bird.png");
            earlier.poll(Duration.ofHours(1)).acknowledge();

            assertThrows(CancellationException.class, () -> {
                WorkQueue<String> jobs = WorkQueue.builder(pgas, "thumbnails", Codec.STRING)
                        .maxAttempts(5)
                        .open();
                jobs.submit("cat.png");
                jobs.submit("dog.png", Duration.ofMinutes(10));

                while (true) {
                    WorkQueue.Claim<String> claim = jobs.take(Duration.ofSeconds(30));
                    if (render(claim.job())) {
                        claim.acknowledge();
                    } else {
                        claim.release(Duration.ofSeconds(1L << claim.attempt()));
                    }
                }
            });

            assertEquals(List.of("poison.png"), earlier.deadLetters().stream().toList());
            assertEquals(Map.of("cat.png", 1L), reported);
        }
    }

    private void report(String path, long hits) {
        reported.merge(path, hits, Long::sum);
    }

    /** Ends the worker's loop. */
    private boolean render(String job) {
        report(job, 1);
        throw new CancellationException();
    }
}

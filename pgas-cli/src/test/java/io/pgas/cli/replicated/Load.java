package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A client that keeps changing a service, and fails on any error, and on any update that is lost or applied twice. */
final class Load {
    private static final int KEYS = 4_000;
    private static final String PADDING = "x".repeat(500);

    private final Map<Long, String> model = new HashMap<>();
    private final GlobalMap<Long, String> map;
    private final GlobalCounter counter;
    private final GlobalQueue<Long> queue;
    private final CompletableFuture<Void> running;
    private volatile long rounds;
    private volatile boolean stopped;

    Load(Pgas client) {
        map = map(client);
        counter = GlobalCounter.open(client, "rounds");
        queue = GlobalQueue.open(client, "queue", Codec.LONG);
        for (long key = 0; key < KEYS; key++) {
            model.put(key, key + PADDING);
        }
        map.putAll(model);
        queue.add(0L);
        running = Threads.start(this::run);
    }

    static GlobalMap<Long, String> map(Pgas client) {
        return GlobalMap.open(client, "map", Codec.LONG, Codec.STRING);
    }

    /** Returns when enough further rounds have succeeded to have met most shards. */
    void awaitProgress() {
        long target = rounds + 64;
        Await.until(() -> rounds >= target || running.isDone(), () -> "the client gets on from round " + rounds);
        if (running.isDone()) {
            Threads.finish(running);
        }
    }

    void stop() {
        awaitProgress();
        stopped = true;
        Threads.finish(running);
    }

    /** Checks, once this has stopped, that a client finds exactly what was acknowledged. */
    void verify(Pgas client) {
        assertEquals(model, Map.copyOf(map(client)));
        assertEquals(rounds, GlobalCounter.open(client, "rounds").get());
        GlobalQueue<Long> left = GlobalQueue.open(client, "queue", Codec.LONG);
        assertEquals(1, left.size());
        assertEquals(rounds, left.peek());
    }

    /** Checks the map key by key, which a client beside a holder reads from that holder's copies. */
    void verifyKeys(Pgas client) {
        GlobalMap<Long, String> found = map(client);
        model.forEach((key, value) -> assertEquals(value, found.get(key)));
    }

    private void run() {
        for (long round = 0; !stopped; rounds = ++round) {
            long key = round % KEYS;
            assertEquals(model.put(key, round + PADDING), map.put(key, round + PADDING));
            assertEquals(round, counter.getAndIncrement());
            queue.add(round + 1);
            assertEquals(round, queue.poll());
            // The holders' starts need the processors too.
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }
}

package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Threads that each add to a key of their own without a pause, so that every holder has calls in flight at any moment. */
final class Increments {
    private static final int THREADS = 64;

    private final GlobalMap<Long, Long> map;
    private final AtomicLongArray counts = new AtomicLongArray(THREADS);
    private volatile boolean running;

    Increments(Pgas client) {
        map = GlobalMap.open(client, "increments", Codec.LONG, Codec.LONG);
    }

    /** Adds from before an event until after it, and fails on any error, and on an addition that is lost or applied twice. */
    void across(Runnable event) {
        running = true;
        List<CompletableFuture<Void>> threads = IntStream.range(0, THREADS)
                .mapToObj(key -> Threads.start(() -> add(key)))
                .toList();
        try {
            awaitProgress(threads);
            event.run();
            awaitProgress(threads);
        } finally {
            running = false;
        }
        threads.forEach(Threads::finish);
    }

    private void add(int key) {
        while (running) {
            assertEquals(counts.get(key) + 1, map.addAndGet((long) key, 1));
            counts.incrementAndGet(key);
        }
    }

    /** Waits for two additions by each thread, since the first may have been answered already. */
    private void awaitProgress(List<CompletableFuture<Void>> threads) {
        for (int thread = 0; thread < THREADS; thread++) {
            int key = thread;
            long target = counts.get(key) + 2;
            Await.until(() -> counts.get(key) >= target || threads.get(key).isDone(), () -> "key " + key + " grows");
        }
    }
}

package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A rank that is stopped in the middle of its work for longer than any of Aeron's own timeouts. Meanwhile the rank that it maps
 * restarts and uses its memory for other things.
 */
final class LongStop implements AutoCloseable {
    private static final Duration STOP = Duration.ofSeconds(30);
    private static final int SEGMENT_BYTES = 16 << 20;
    private static final int KEYS = 64;

    private final Ranks ranks = new Ranks(3, Layout.hosts(2)).env("PGAS_MODE", "service");
    private final List<GlobalPtr> reused = new ArrayList<>();
    private Pgas mapped;
    private Pgas remote;
    private GlobalPtr counter;
    private Child sleeper;
    private long stoppedAt;

    void begin() {
        Pgas first = join(0);
        remote = join(2);
        counter = remote.attach(Long.BYTES).pointer();
        GlobalPtr target = first.attach(SEGMENT_BYTES).pointer();
        sleeper = ranks.program(Sleeper.class, Long.toString(target.bits()), Long.toString(counter.bits()))
                .start(1);
        sleeper.awaitLine("working");
        sleeper.pause();
        stoppedAt = System.nanoTime();

        InProcessService.kill(first);
        mapped = join(0);
        for (int count = 0; count < 3; count++) {
            reused.add(mapped.attach(SEGMENT_BYTES).pointer());
        }
        GlobalMap<Long, String> map = open(mapped);
        for (int round = 0; round < 200; round++) {
            churn(map, round);
        }
    }

    void finish() throws InterruptedException {
        Thread.sleep(STOP.minusNanos(System.nanoTime() - stoppedAt));
        sleeper.resume();
        sleeper.send("go on");
        long added = Long.parseLong(sleeper.awaitLine("added"));
        sleeper.awaitSuccess();

        assertEquals(added, remote.memory().getLong(counter));
        for (GlobalPtr segment : reused) {
            byte[] contents = new byte[SEGMENT_BYTES];
            mapped.memory().get(segment, MemorySegment.ofArray(contents));
            assertArrayEquals(new byte[SEGMENT_BYTES], contents);
        }
        GlobalMap<Long, String> map = open(mapped);
        assertEquals(KEYS, map.size());
        map.forEach(LongStop::check);
    }

    @Override
    public void close() {
        Stream.of(mapped, remote).filter(Objects::nonNull).forEach(InProcessService::kill);
        ranks.close();
    }

    private Pgas join(int rank) {
        return Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster(ranks.cluster())
                .directory(ranks.heaps().path())
                .size(3)
                .hosts(2)
                .rank(rank)
                .build());
    }

    private static GlobalMap<Long, String> open(Pgas pgas) {
        return GlobalMap.open(pgas, "churn", Codec.LONG, Codec.STRING);
    }

    private static void churn(GlobalMap<Long, String> map, int round) {
        for (long key = 0; key < KEYS; key++) {
            String previous = map.put(key, (key + ",").repeat(1 + round % 20));
            if (previous != null) {
                check(key, previous);
            }
        }
    }

    private static void check(long key, String value) {
        assertTrue(value.matches("(" + key + ",)+"), key + " maps to " + value);
    }

    /** Overwrites a mapped segment, churns a map and counts over Aeron, all at once, and goes on when it is resumed. */
    static final class Sleeper {
        private static volatile boolean done;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalPtr target = new GlobalPtr(Long.parseLong(arguments[0]));
                GlobalPtr counter = new GlobalPtr(Long.parseLong(arguments[1]));
                GlobalMap<Long, String> map = open(pgas);
                MemorySegment ones =
                        MemorySegment.ofArray(new byte[SEGMENT_BYTES]).fill((byte) -1);
                AtomicInteger copies = new AtomicInteger();
                AtomicInteger rounds = new AtomicInteger();
                AtomicInteger added = new AtomicInteger();
                CompletableFuture<?> copier = repeat(copies, () -> pgas.memory().put(target, ones));
                CompletableFuture<?> churner = repeat(rounds, () -> churn(map, rounds.get()));
                CompletableFuture<?> adder = repeat(added, () -> pgas.memory().getAndAddLong(counter, 1));
                Await.until(() -> copies.get() > 3 && rounds.get() > 3 && added.get() > 3, () -> "all are at work");
                IO.println("working");

                IO.readln();
                assertInstanceOf(
                        InvalidPointerException.class,
                        assertThrows(CompletionException.class, copier::join).getCause());
                int roundsBefore = rounds.get();
                int addedBefore = added.get();
                Await.until(
                        () -> churner.isDone()
                                || adder.isDone()
                                || (rounds.get() > roundsBefore + 3 && added.get() > addedBefore + 3),
                        () -> "the work goes on");
                done = true;
                CompletableFuture.allOf(churner, adder).join();
                IO.println("added " + added);
            }
        }

        private static CompletableFuture<?> repeat(AtomicInteger count, Runnable work) {
            Runnable loop = () -> {
                while (!done) {
                    work.run();
                    count.incrementAndGet();
                }
            };
            return CompletableFuture.runAsync(loop, Thread.ofPlatform().daemon()::start);
        }
    }
}

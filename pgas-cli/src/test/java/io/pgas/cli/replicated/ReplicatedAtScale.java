package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.SmallSharedMemory;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Replicated services that are very small or very large. The times are printed, and not judged. */
class ReplicatedAtScale {
    private static final long ENTRIES = Long.getLong("pgas.replicated.entries", 10_000_000);
    private static final int BATCH = 10_000;

    @Test
    void threeHoldersRunAndFailOverIn64MebibytesEach() {
        List<SmallSharedMemory> hosts = Stream.generate(() -> new SmallSharedMemory(64))
                .limit(Holders.FOUNDERS)
                .toList();
        try (Holders holders = new Holders(rank -> hosts.get(rank).entering())) {
            holders.awaitReady();
            var map = GlobalMap.open(holders.client(), "large", Codec.LONG, Codec.BYTES);
            long[] stored = {0};
            assertThrows(OutOfGlobalMemoryException.class, () -> {
                for (; ; stored[0]++) {
                    map.set(stored[0], new byte[16_000]);
                }
            });
            IO.println("scale: 64 MiB hold " + ((stored[0] * 16_000) >> 20) + " MiB of values");
            assertTrue(ClusterUsage.of(holders.client()).holders().stream()
                    .allMatch(holder -> holder.limitBytes() <= 64 << 20));
            assertEquals(stored[0], map.size());
            map.destroy();

            var small = GlobalMap.open(holders.client(), "small", Codec.LONG, Codec.LONG);
            for (int rank : IntStream.range(0, Holders.FOUNDERS).toArray()) {
                timeCalls("a kill of rank " + rank, small, () -> {
                    holders.kill(rank);
                    holders.await(
                            survey -> survey.shards().stream()
                                    .noneMatch(shard ->
                                            shard.members().stream().anyMatch(member -> member.rank() == rank)),
                            "the others go on");
                });
                holders.start(rank);
                holders.awaitReady();
            }
        } finally {
            hosts.forEach(SmallSharedMemory::close);
        }
    }

    @Test
    void anEmptyHolderRefillsWhileCallsGoOnAndThenHasEverything() {
        try (Holders holders = new Holders()) {
            holders.awaitReady();
            var map = GlobalMap.open(holders.client(), "large", Codec.LONG, Codec.LONG);
            var small = GlobalMap.open(holders.client(), "small", Codec.LONG, Codec.LONG);
            long key = 0;
            for (long size : List.of(ENTRIES / 4, ENTRIES)) {
                for (Map<Long, Long> batch = new HashMap<>(); key < size; batch.clear()) {
                    for (; batch.size() < BATCH && key < size; key++) {
                        batch.put(key, -key);
                    }
                    map.putAll(batch);
                }
                holders.stop(1);
                holders.wipe(1);
                timeCalls("a start and a refill of " + size + " entries", small, () -> {
                    holders.start(1);
                    holders.awaitReady();
                });
            }
            var copy = GlobalMap.open(holders.clientBeside(1), "large", Codec.LONG, Codec.LONG);
            for (long each = 0; each < ENTRIES; each++) {
                assertEquals(-each, copy.get(each));
            }
            timeCalls("destroying them", small, map::destroy);
        }
    }

    /** Writes to every shard in turn during an event. No call may fail. */
    private static void timeCalls(String name, GlobalMap<Long, Long> map, Runnable event) {
        LongAccumulator longest = new LongAccumulator(Math::max, 0);
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Void> calling = Threads.start(() -> {
            for (long key = 0; !isOver.get(); key++) {
                long start = System.nanoTime();
                map.set(key % 256, key);
                longest.accumulate(System.nanoTime() - start);
                LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
            }
        });
        long start = System.nanoTime();
        event.run();
        long millis = (System.nanoTime() - start) / 1_000_000;
        isOver.set(true);
        Threads.finish(calling);
        IO.println("scale: " + name + " took " + millis + " ms, and the longest call " + longest.get() / 1_000_000
                + " ms");
    }
}

package io.pgas.benchmarks.workers;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Fills a map, has all its entries expire by cutting the map's lifetime to a millisecond, and times how long their memory takes to come
 * back while a client goes on calling. The holders share this JVM.
 */
public final class MassExpiry {
    private static final String NAME = "expiring";
    private static final int BATCH = 10_000;
    private static final int CALLS_PER_LOOK = 100;
    private static final long KEPT_BYTES = 8 << 20;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private MassExpiry() {}

    /** Takes the number of entries, a directory, and each holder's port. */
    public static void main(String[] arguments) {
        int entries = Integer.parseInt(arguments[0]);
        Path directory = Path.of(arguments[1]);
        List<String> seeds = IntStream.range(2, arguments.length)
                .mapToObj(index -> "127.0.0.1:" + arguments[index])
                .toList();
        List<Pgas> members = new ArrayList<>();
        try {
            for (int rank = 0; rank < seeds.size(); rank++) {
                members.add(Pgas.join(config(directory, rank, seeds)
                        .mode(PgasConfig.Mode.SERVICE)
                        .rank(rank)
                        .size(seeds.size())
                        .copies(seeds.size())
                        .build()));
            }
            members.add(Pgas.join(config(directory, 0, seeds).client().build()));
            run(members.getLast(), entries);
        } finally {
            members.reversed().forEach(Pgas::close);
        }
    }

    private static PgasConfig.Builder config(Path directory, int host, List<String> seeds) {
        return PgasConfig.builder()
                .cluster("expiry")
                .directory(directory.resolve("host-" + host))
                .seeds(seeds);
    }

    private static void run(Pgas client, int entries) {
        GlobalMap<Long, Long> map = open(client, Duration.ofDays(1));
        Map<Long, Long> batch = new HashMap<>();
        for (long key = 0; key < entries; key++) {
            batch.put(key, key);
            if (batch.size() == BATCH || key == entries - 1) {
                map.putAll(batch);
                batch.clear();
            }
        }
        ClusterUsage.Structure full = usage(client);
        Worker.check(full.entries() == entries, "the map is not full");

        // One pass over a partition shortens its entries' lifetimes, so the next finds that all have expired.
        long cut = System.nanoTime();
        open(client, Duration.ofMillis(1));
        long lastWhole = cut;
        long longestCall = 0;
        for (ClusterUsage.Structure left = full; !isFreed(left, full); left = usage(client)) {
            Worker.check(System.nanoTime() - cut < PATIENCE.toNanos(), "memory stays in use: " + left);
            lastWhole = left.isComplete() && left.expirations() == 0 ? System.nanoTime() : lastWhole;
            longestCall = Math.max(longestCall, callForAWhile(map));
        }
        long end = System.nanoTime();
        System.out.printf(
                Locale.ROOT,
                "freed %d MiB in %.0f ms, %.0f ms after the cut; the longest call took %.1f ms%n",
                full.reservedBytes() >> 20,
                (end - lastWhole) / 1e6,
                (end - cut) / 1e6,
                longestCall / 1e6);
    }

    private static GlobalMap<Long, Long> open(Pgas client, Duration lifetime) {
        return GlobalMap.builder(client, NAME, Codec.LONG, Codec.LONG)
                .expireAfterWrite(lifetime)
                .open();
    }

    /** Each partition may keep a little memory. */
    private static boolean isFreed(ClusterUsage.Structure left, ClusterUsage.Structure full) {
        return left.isComplete()
                && left.entries() == 0
                && left.reservedBytes() <= KEPT_BYTES + full.reservedBytes() / 50;
    }

    /** Returns the longest time that a write and a read took. */
    private static long callForAWhile(GlobalMap<Long, Long> map) {
        long longest = 0;
        for (long call = 0; call < CALLS_PER_LOOK; call++) {
            long start = System.nanoTime();
            long key = -start;
            map.set(key, call, PATIENCE);
            Worker.check(Long.valueOf(call).equals(map.remove(key)), "a live entry has gone");
            longest = Math.max(longest, System.nanoTime() - start);
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
        return longest;
    }

    private static ClusterUsage.Structure usage(Pgas client) {
        return ClusterUsage.of(client).structure(NAME).orElseThrow();
    }
}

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
 * Fills a map whose entries then all expire, and times how long their memory takes to come back while a client calls a thousand times
 * a second. The holders share this JVM.
 */
public final class MassExpiry {
    private static final String NAME = "expiring";
    private static final int BATCH = 10_000;
    private static final int CALLS_PER_LOOK = 200;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private MassExpiry() {}

    /** Takes the number of entries, their lifetime in seconds, which must outlast the filling, a directory, and each holder's port. */
    public static void main(String[] arguments) {
        int entries = Integer.parseInt(arguments[0]);
        Duration lifetime = Duration.ofSeconds(Long.parseLong(arguments[1]));
        Path directory = Path.of(arguments[2]);
        List<String> seeds = IntStream.range(3, arguments.length)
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
            run(members.getLast(), entries, lifetime);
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

    private static void run(Pgas client, int entries, Duration lifetime) {
        GlobalMap<Long, Long> map = GlobalMap.builder(client, NAME, Codec.LONG, Codec.LONG)
                .expireAfterWrite(lifetime)
                .open();
        long firstDeadline = System.nanoTime() + lifetime.toNanos();
        Map<Long, Long> batch = new HashMap<>();
        for (long key = 0; key < entries; key++) {
            batch.put(key, key);
            if (batch.size() == BATCH || key == entries - 1) {
                map.putAll(batch);
                batch.clear();
            }
        }
        long lastDeadline = System.nanoTime() + lifetime.toNanos();
        ClusterUsage.Structure full = usage(client);
        Worker.check(full.entries() == entries, "the filling took longer than the lifetime");
        LockSupport.parkNanos(firstDeadline - System.nanoTime());

        long longestCall = 0;
        for (ClusterUsage.Structure left = full; !isFreed(left, full); left = usage(client)) {
            Worker.check(System.nanoTime() - firstDeadline < PATIENCE.toNanos(), "memory stays in use: " + left);
            longestCall = Math.max(longestCall, callForAWhile(map));
        }
        long end = System.nanoTime();
        System.out.printf(
                Locale.ROOT,
                "freed %d MiB %.0f ms after the first deadline, and %.0f ms after the last; the longest call took %.1f ms%n",
                full.reservedBytes() >> 20,
                (end - firstDeadline) / 1e6,
                (end - lastDeadline) / 1e6,
                longestCall / 1e6);
    }

    /** The caller's own entry stays, and so may a little memory in each partition. */
    private static boolean isFreed(ClusterUsage.Structure left, ClusterUsage.Structure full) {
        return left.isComplete() && left.entries() <= 1 && left.reservedBytes() <= full.reservedBytes() / 20;
    }

    /** Returns the longest time that a write and a read took. */
    private static long callForAWhile(GlobalMap<Long, Long> map) {
        long longest = 0;
        for (long call = 0; call < CALLS_PER_LOOK; call++) {
            long start = System.nanoTime();
            long key = -start;
            map.set(key, call);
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

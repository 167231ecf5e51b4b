package io.pgas.benchmarks.workers;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** Plays one trace of keys against a bounded cache, which loads each key that it misses, and prints the percentage of hits. */
public final class HitRate {
    /** The keys that callers ask for. */
    public enum Trace {
        /** Drawn by Zipf's law. */
        ZIPF,
        /** The same, but a third of the time goes to scans of new keys, each twice as long as the cache is large. */
        SCANS,
        /** Zipf's law again, with other keys popular in each quarter of the trace. */
        SHIFTS
    }

    /** The products. */
    public enum Cache {
        PGAS,
        CAFFEINE
    }

    private static final int KEYS = 500_000;
    private static final int READS = 3_000_000;

    /** What an entry of two longs counts against {@code maximumBytes}. */
    private static final long ENTRY_BYTES = 64;

    private HitRate() {}

    /** Takes the {@link Cache}, the {@link Trace} and the number of entries. */
    public static void main(String[] arguments) {
        int entries = Integer.parseInt(arguments[2]);
        long[] trace = keys(Trace.valueOf(arguments[1]), entries);
        if (Cache.valueOf(arguments[0]) == Cache.CAFFEINE) {
            // With its upkeep in the caller, so that it never holds more.
            play(
                    trace,
                    entries,
                    Caffeine.newBuilder()
                            .executor(Runnable::run)
                            .maximumSize(entries)
                            .<Long, Long>build()
                            .asMap());
            return;
        }
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            play(
                    trace,
                    entries,
                    GlobalMap.builder(cluster.rank(0), "cache", Codec.LONG, Codec.LONG)
                            .maximumBytes(entries * ENTRY_BYTES)
                            .open());
        }
    }

    private static void play(long[] trace, int entries, Map<Long, Long> cache) {
        long hits = 0;
        for (long key : trace) {
            Long value = cache.get(key);
            if (value == null) {
                cache.put(key, key);
            } else {
                Worker.check(value == key, "a value is another key's");
                hits++;
            }
        }
        Worker.check(cache.size() == entries, "the cache holds " + cache.size() + " entries");
        System.out.printf(Locale.ROOT, "hits %.2f%n", 100.0 * hits / trace.length);
    }

    private static long[] keys(Trace trace, int entries) {
        int[] draws = Dataset.zipf(KEYS, READS);
        long[] keys = new long[READS];
        Arrays.setAll(keys, index -> switch (trace) {
            case ZIPF -> draws[index];
            case SCANS -> index / (2 * entries) % 3 == 2 ? KEYS + index : draws[index];
            case SHIFTS -> draws[index] + (long) KEYS * (index / (READS / 4));
        });
        return keys;
    }
}

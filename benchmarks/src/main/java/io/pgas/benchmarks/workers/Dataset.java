package io.pgas.benchmarks.workers;

import io.pgas.benchmarks.report.Unit;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store that holds the keys from 0 up. A value starts and ends with its key, and has a version after the first. */
final class Dataset {
    static final int VALUE_BYTES = 100;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int LAST_WORD = VALUE_BYTES - Long.BYTES;
    private static final double ZIPF_EXPONENT = 0.99;
    private static final int SKEWED_DRAWS = 1 << 20;

    final Store store;
    final int keys;

    /** Lasts across rounds, so that none repeats the keys of the one before. Every contestant has the same seed. */
    final SplittableRandom random;

    private int @Nullable [] skewedKeys;

    private Dataset(Store store, Assignment assignment) {
        this.store = store;
        keys = assignment.setting(0);
        random = new SplittableRandom(assignment.index());
    }

    /** Puts this worker's share of the keys, where the first {@code loaders} workers each put one. */
    static Dataset load(Store store, Assignment assignment, int loaders) {
        Dataset dataset = new Dataset(store, assignment);
        long[] keys = new long[Unit.WINDOW];
        byte[][] values = newValues();
        long end = (assignment.index() + 1L) * dataset.keys / loaders;
        for (long first = (long) assignment.index() * dataset.keys / loaders; first < end; first += keys.length) {
            for (int index = 0; index < keys.length; index++) {
                keys[index] = Math.min(first + index, end - 1);
                stamp(values[index], keys[index], 0);
            }
            store.putWindow(keys, values);
        }
        return dataset;
    }

    static byte[] newValue() {
        byte[] value = new byte[VALUE_BYTES];
        new SplittableRandom(1).nextBytes(value);
        return value;
    }

    static byte[][] newValues() {
        return Stream.generate(Dataset::newValue).limit(Unit.WINDOW).toArray(byte[][]::new);
    }

    static void stamp(byte[] value, long key, long version) {
        LONGS.set(value, 0, key);
        LONGS.set(value, Long.BYTES, version);
        LONGS.set(value, LAST_WORD, key);
    }

    static void check(long key, byte @Nullable [] value) {
        Worker.check(
                value != null
                        && value.length == VALUE_BYTES
                        && (long) LONGS.get(value, 0) == key
                        && (long) LONGS.get(value, LAST_WORD) == key,
                "a value is absent or another key's");
    }

    /** Returns keys drawn by Zipf's law, a power of two of them. */
    int[] skewedKeys() {
        if (skewedKeys == null) {
            skewedKeys = zipf(keys, SKEWED_DRAWS);
        }
        return skewedKeys;
    }

    /** Draws from so many keys by Zipf's law, the same ones each time. */
    static int[] zipf(int keys, int draws) {
        double[] cumulative = new double[keys];
        Arrays.setAll(cumulative, key -> Math.pow(key + 1, -ZIPF_EXPONENT));
        Arrays.parallelPrefix(cumulative, Double::sum);
        return new SplittableRandom(1)
                .doubles(draws, 0, cumulative[keys - 1])
                .mapToInt(draw -> Arrays.binarySearch(cumulative, draw))
                .map(found -> found < 0 ? ~found : found)
                .toArray();
    }
}

package io.pgas.benchmarks.workers;

import io.pgas.benchmarks.report.Unit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The same calls on every contestant's map. */
@State(Scope.Thread)
public class MapBenchmark {
    private static final int CALLS_PER_PUT = 2;

    private final Dataset dataset = Worker.fixture(Dataset.class);
    private final Store store = dataset.store;
    private final SplittableRandom random = dataset.random;

    /** What the latest puts stored, so that the last of them can be read back. */
    @State(Scope.Thread)
    public static class Written {
        final long[] keys = new long[Unit.WINDOW];
        final byte[][] values = Dataset.newValues();
        long version = System.nanoTime();

        @TearDown
        public void readBack() {
            byte[] stored = Worker.fixture(Dataset.class).store.get(keys[Unit.WINDOW - 1]);
            Worker.check(Arrays.equals(stored, values[Unit.WINDOW - 1]), "the last put is not there");
        }
    }

    /** A place in the list of skewed keys. */
    @State(Scope.Thread)
    public static class Skew {
        final int[] keys = Worker.fixture(Dataset.class).skewedKeys();
        int next = Worker.fixture(Dataset.class).random.nextInt();
    }

    /** Room for the keys or the value of calls that are not read back. */
    @State(Scope.Thread)
    public static class Scratch {
        final long[] keys = new long[Unit.WINDOW];
        final byte[] value = Dataset.newValue();
        int calls;
    }

    @Benchmark
    public void get() {
        long key = anyKey();
        Dataset.check(key, store.get(key));
    }

    @Benchmark
    public void getInto() {
        long key = anyKey();
        Dataset.check(key, store.getInto(key));
    }

    @Benchmark
    public void getAll() {
        List<Long> keys = new ArrayList<>(Unit.WINDOW);
        for (int index = 0; index < Unit.WINDOW; index++) {
            keys.add(keyOfWindow(index));
        }
        Map<Long, byte[]> found = store.getAll(keys);
        Worker.check(found.size() == Unit.WINDOW, "a key is absent");
        found.forEach(Dataset::check);
    }

    @Benchmark
    public void putAll(Written written) {
        Map<Long, byte[]> entries = HashMap.newHashMap(Unit.WINDOW);
        stampWindow(written);
        for (int index = 0; index < Unit.WINDOW; index++) {
            entries.put(written.keys[index], written.values[index]);
        }
        store.putAll(entries);
    }

    @Benchmark
    public void miss() {
        Worker.check(store.get(dataset.keys + anyKey()) == null, "an absent key was found");
    }

    @Benchmark
    public void skewedGet(Skew skew) {
        long key = skew.keys[skew.next++ & (skew.keys.length - 1)];
        Dataset.check(key, store.get(key));
    }

    @Benchmark
    public void put(Written written) {
        int last = Unit.WINDOW - 1;
        written.keys[last] = anyKey();
        Dataset.stamp(written.values[last], written.keys[last], ++written.version);
        store.put(written.keys[last], written.values[last]);
    }

    /** For several processes at once, whose gets check each other's puts. */
    @Benchmark
    public void getOrPut(Scratch scratch) {
        if (++scratch.calls % CALLS_PER_PUT == 0) {
            long key = anyKey();
            Dataset.stamp(scratch.value, key, scratch.calls);
            store.put(key, scratch.value);
        } else {
            get();
        }
    }

    @Benchmark
    public void pipelinedGet(Scratch scratch) {
        for (int index = 0; index < Unit.WINDOW; index++) {
            scratch.keys[index] = anyKey();
        }
        store.checkWindow(scratch.keys);
    }

    @Benchmark
    public void pipelinedPut(Written written) {
        stampWindow(written);
        store.putWindow(written.keys, written.values);
    }

    private void stampWindow(Written written) {
        for (int index = 0; index < Unit.WINDOW; index++) {
            written.keys[index] = keyOfWindow(index);
            Dataset.stamp(written.values[index], written.keys[index], ++written.version);
        }
    }

    /** A window's keys all differ, because not every product keeps the order of its puts. */
    private long keyOfWindow(int index) {
        int stripe = dataset.keys / Unit.WINDOW;
        return ((long) index * stripe) + random.nextInt(stripe);
    }

    private long anyKey() {
        return random.nextInt(dataset.keys);
    }
}

package io.pgas.benchmarks.workers;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map under test, from 8-byte keys to values of {@link Dataset#VALUE_BYTES}. A JVM only ever loads one kind. */
interface Store {
    /** Returns the value, which the next call may overwrite. */
    byte @Nullable [] get(long key);

    /** Does the same without allocating the value, where the product can. */
    default byte @Nullable [] getInto(long key) {
        return get(key);
    }

    /** Returns a new map with a copy of each key's value. */
    default Map<Long, byte[]> getAll(List<Long> keys) {
        throw new UnsupportedOperationException("this store plays no batches");
    }

    default void putAll(Map<Long, byte[]> entries) {
        throw new UnsupportedOperationException("this store plays no batches");
    }

    /** Stores a value without fetching the old one, where the product can. */
    void put(long key, byte[] value);

    /** Returns a store whose {@link #get} and {@link #put} one more thread may call. */
    default Store forAnotherThread() {
        return this;
    }

    /** Releases what {@link #forAnotherThread} took. */
    default void leaveThread() {}

    /** Starts a get for each key, and then waits for each value and has {@link Dataset#check} see it. */
    default void checkWindow(long[] keys) {
        throw new UnsupportedOperationException("this store has no pipeline");
    }

    /** Starts a put for each key, and then waits for all. */
    default void putWindow(long[] keys, byte[][] values) {
        for (int index = 0; index < keys.length; index++) {
            put(keys[index], values[index]);
        }
    }
}

package io.pgas.benchmarks.workers;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Our map. */
final class PgasStore implements Store {
    final Pgas pgas;
    private final GlobalMap<Long, byte[]> map;
    private final byte[] reused = Dataset.newValue();
    private final List<CompletableFuture<byte @Nullable []>> window = new ArrayList<>();

    /** The settings after the number of keys, if any, are the lifetimes after a write and after an access: seconds, or 0 for none. */
    private PgasStore(Pgas pgas, Assignment assignment) {
        this.pgas = pgas;
        GlobalMap.Builder<Long, byte[]> builder = GlobalMap.builder(pgas, "map", Codec.LONG, Codec.BYTES);
        if (assignment.settings().size() > 1 && assignment.setting(1) > 0) {
            builder.expireAfterWrite(Duration.ofSeconds(assignment.setting(1)));
        }
        if (assignment.settings().size() > 2 && assignment.setting(2) > 0) {
            builder.expireAfterAccess(Duration.ofSeconds(assignment.setting(2)));
        }
        map = builder.open();
    }

    /** In a job every rank is a caller. A service's only rank just serves its client, so that no key is local. */
    static Object open(Assignment assignment) {
        Pgas pgas = Ranks.join();
        return assignment.index() >= pgas.size()
                ? pgas
                : Dataset.load(new PgasStore(pgas, assignment), assignment, pgas.size());
    }

    /** The first worker is a client, and the others are holders. */
    static Object openReplicated(Assignment assignment) {
        Pgas pgas = Pgas.join();
        return assignment.index() > 0 ? pgas : Dataset.load(new PgasStore(pgas, assignment), assignment, 1);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.get(key);
    }

    @Override
    public byte @Nullable [] getInto(long key) {
        return map.getInto(key, reused) == reused.length ? reused : null;
    }

    @Override
    public Map<Long, byte[]> getAll(List<Long> keys) {
        return map.getAll(keys);
    }

    @Override
    public void putAll(Map<Long, byte[]> entries) {
        map.putAll(entries);
    }

    @Override
    public void put(long key, byte[] value) {
        map.set(key, value);
    }

    @Override
    public void checkWindow(long[] keys) {
        window.clear();
        for (long key : keys) {
            window.add(map.getAsync(key));
        }
        for (int index = 0; index < keys.length; index++) {
            Dataset.check(keys[index], window.get(index).join());
        }
    }

    @Override
    public void putWindow(long[] keys, byte[][] values) {
        window.clear();
        for (int index = 0; index < keys.length; index++) {
            window.add(map.putAsync(keys[index], values[index]));
        }
        window.forEach(CompletableFuture::join);
    }
}

package io.pgas.spring.internal.cache;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * A cache that all instances share. An entry that this version cannot read is a miss, and a value for which there is no room is not
 * cached; each is warned of once. A value or a key of an unfit type is the program's mistake, and throws.
 */
public final class PgasCache implements Cache {
    private static final System.Logger LOG = System.getLogger("io.pgas.spring");
    private static final int LONGEST_PAUSE_MILLIS = 32;

    private record Load(String key, Thread thread) {}

    private final String name;
    private final GlobalMap<String, byte[]> entries;
    private final EntryFormat format;
    private final Duration shortestLifetime;
    private final Set<Load> loads = ConcurrentHashMap.newKeySet();
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder puts = new LongAdder();

    PgasCache(String name, GlobalMap<String, byte[]> entries, Codec<?> codec, Duration shortestLifetime) {
        this.name = name;
        this.entries = entries;
        this.shortestLifetime = shortestLifetime;
        this.format = new EntryFormat(codec);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public GlobalMap<String, byte[]> getNativeCache() {
        return entries;
    }

    public long hits() {
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }

    public long puts() {
        return puts.sum();
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return counted(read(entries.get(CacheKeys.of(key))));
    }

    @Override
    @SuppressWarnings("unchecked") // Checked, if the caller gave a type.
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        ValueWrapper found = get(key);
        Object value = found == null ? null : found.get();
        if (value != null && type != null && !type.isInstance(value)) {
            throw new IllegalStateException(
                    "the cache " + name + " has a " + value.getClass().getName() + ", and not a " + type.getName());
        }
        return (T) value;
    }

    /** Only one thread of one instance loads a key at a time. The others wait, and try in turn if it fails. */
    @Override
    @SuppressWarnings("unchecked") // As in every cache.
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        String text = CacheKeys.of(key);
        byte[] watched = null;
        long unchangedSince = 0;
        try {
            for (int pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
                byte[] entry = entries.get(text);
                ValueWrapper found = read(entry);
                if (found != null) {
                    hits.increment();
                    return (T) found.get();
                }
                if (entry != null && EntryFormat.isLease(entry)) {
                    if (loads.contains(new Load(text, Thread.currentThread()))) {
                        throw new IllegalStateException("the loader of " + text + " in the cache " + name
                                + " asks for that key itself, and would wait for ever");
                    }
                    if (!Arrays.equals(entry, watched)) {
                        watched = entry;
                        unchangedSince = System.nanoTime();
                    }
                    if (System.nanoTime() - unchangedSince < LoadLease.TERM.toNanos()) {
                        Thread.sleep(pause);
                        continue;
                    }
                }
                LoadLease lease;
                try {
                    lease = LoadLease.take(entries, text, entry, shortestLifetime);
                } catch (OutOfGlobalMemoryException | IllegalArgumentException noRoom) {
                    warnOfNoRoom(noRoom);
                    return load(key, text, loader);
                }
                if (lease != null) {
                    try (lease) {
                        return fill(lease, load(key, text, loader));
                    }
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new ValueRetrievalException(key, loader, stopping);
        }
    }

    @Override
    public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
        return entries.getAsync(CacheKeys.of(key)).<@Nullable ValueWrapper>thenApply(entry -> counted(read(entry)));
    }

    /** Does a {@link #get(Object, Callable)} on a virtual thread. */
    @Override
    @SuppressWarnings("NullAway") // The future may yield a cached null, which Spring's signature does not say.
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return get(key, () -> loader.get().join());
                    } catch (ValueRetrievalException failed) {
                        throw failed.getCause() instanceof CompletionException own
                                ? own
                                : new CompletionException(failed.getCause());
                    }
                },
                Thread.ofVirtual().name("pgas-cache-loader")::start);
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        String text = CacheKeys.of(key);
        byte[] entry = format.encode(value);
        try {
            entries.set(text, entry);
            puts.increment();
        } catch (OutOfGlobalMemoryException | IllegalArgumentException noRoom) {
            // The former value is out of date.
            entries.remove(text);
            warnOfNoRoom(noRoom);
        }
    }

    /** Unlike {@link #put}, throws if there is no room, since its caller would take that for having been first. */
    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        String text = CacheKeys.of(key);
        byte[] entry = format.encode(value);
        while (true) {
            byte[] old = entries.putIfAbsent(text, entry);
            ValueWrapper found = read(old);
            if (found != null) {
                return found;
            }
            if (old == null || entries.replace(text, old, entry)) {
                puts.increment();
                return null;
            }
        }
    }

    @Override
    public void evict(Object key) {
        evictIfPresent(key);
    }

    @Override
    public boolean evictIfPresent(Object key) {
        byte[] old = entries.remove(CacheKeys.of(key));
        return old != null && !EntryFormat.isLease(old);
    }

    @Override
    public void clear() {
        entries.clear();
    }

    @Override
    public boolean invalidate() {
        boolean hadEntries = !entries.isEmpty();
        clear();
        return hadEntries;
    }

    private <T> @Nullable T load(Object key, String text, Callable<T> loader) {
        misses.increment();
        Load load = new Load(text, Thread.currentThread());
        loads.add(load);
        try {
            return loader.call();
        } catch (Exception failure) {
            throw new ValueRetrievalException(key, loader, failure);
        } finally {
            loads.remove(load);
        }
    }

    private <T> @Nullable T fill(LoadLease lease, @Nullable T value) {
        byte[] entry = format.encode(value);
        try {
            if (lease.exchangeFor(entry)) {
                puts.increment();
            }
        } catch (OutOfGlobalMemoryException | IllegalArgumentException noRoom) {
            warnOfNoRoom(noRoom);
        }
        return value;
    }

    private @Nullable ValueWrapper read(byte @Nullable [] entry) {
        if (entry == null || EntryFormat.isLease(entry)) {
            return null;
        }
        try {
            return new SimpleValueWrapper(format.decode(entry));
        } catch (IllegalArgumentException unreadable) {
            warn("takes an entry that it cannot read for a miss", unreadable);
            return null;
        }
    }

    private @Nullable ValueWrapper counted(@Nullable ValueWrapper found) {
        (found == null ? misses : hits).increment();
        return found;
    }

    private void warnOfNoRoom(RuntimeException cause) {
        warn("has no room for a value, which is not cached", cause);
    }

    private void warn(String problem, RuntimeException cause) {
        LOG.log(
                warnings.add(problem) ? Level.WARNING : Level.DEBUG,
                () -> "the cache " + name + " " + problem + ": " + cause.getMessage());
    }
}

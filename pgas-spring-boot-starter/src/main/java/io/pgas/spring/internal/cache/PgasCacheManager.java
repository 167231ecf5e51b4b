package io.pgas.spring.internal.cache;

import io.pgas.Pgas;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.spring.internal.settings.CacheLimits;
import io.pgas.spring.internal.settings.PgasProperties;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.CacheManager;

/** Opens one bounded map for each cache. */
public final class PgasCacheManager implements CacheManager {
    private static final long USUAL_MAXIMUM_BYTES = 64 << 20;

    private final Pgas pgas;
    private final PgasProperties properties;
    private final Function<String, Codec<?>> codecs;
    private final List<String> fixedNames;
    private final Map<String, PgasCache> caches = new ConcurrentHashMap<>();
    private final List<Consumer<PgasCache>> listeners = new ArrayList<>();
    private volatile long usualMaximumBytes;

    /** Opens the caches of {@code fixedNames}, and will have no others; if there are none, each is opened when it is first used. */
    public PgasCacheManager(
            Pgas pgas, PgasProperties properties, Function<String, Codec<?>> codecs, List<String> fixedNames) {
        this.pgas = pgas;
        this.properties = properties;
        this.codecs = codecs;
        this.fixedNames = List.copyOf(fixedNames);
        if (!fixedNames.isEmpty()) {
            properties.requireOnly(fixedNames);
        }
        fixedNames.forEach(this::getCache);
    }

    @Override
    public @Nullable PgasCache getCache(String name) {
        PgasCache cache = caches.get(name);
        if (cache != null || !(fixedNames.isEmpty() || fixedNames.contains(name))) {
            return cache;
        }
        // Outside the lock, since it may wait for a holder.
        PgasCache opened = open(name);
        List<Consumer<PgasCache>> toTell;
        synchronized (listeners) {
            cache = caches.putIfAbsent(name, opened);
            toTell = cache == null ? List.copyOf(listeners) : List.of();
        }
        toTell.forEach(listener -> listener.accept(opened));
        return cache == null ? opened : cache;
    }

    @Override
    public Collection<String> getCacheNames() {
        return caches.keySet().stream().sorted().toList();
    }

    /** Tells a listener of each cache once, whether it is open or is opened later. */
    public void forEachCache(Consumer<PgasCache> listener) {
        List<PgasCache> open;
        synchronized (listeners) {
            listeners.add(listener);
            open = List.copyOf(caches.values());
        }
        open.forEach(listener);
    }

    private PgasCache open(String name) {
        CacheLimits limits = properties.limits(name);
        var map = GlobalMap.builder(pgas, properties.cachePrefix() + name, Codec.STRING, Codec.BYTES)
                .maximumBytes(limits.maximumBytes() == null ? usualMaximumBytes() : limits.maximumBytes());
        if (limits.expireAfterWrite() != null) {
            map.expireAfterWrite(limits.expireAfterWrite());
        }
        if (limits.expireAfterAccess() != null) {
            map.expireAfterAccess(limits.expireAfterAccess());
        }
        Duration shortest = Stream.of(limits.expireAfterWrite(), limits.expireAfterAccess())
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .orElse(LoadLease.TERM);
        return new PgasCache(name, map.open(), codecs.apply(name), shortest);
    }

    /** On small holders it is a sixteenth of what they can hold, so that there too no cache starves the rest. */
    private long usualMaximumBytes() {
        if (usualMaximumBytes == 0) {
            ClusterUsage usage = ClusterUsage.of(pgas);
            long smallest = usage.holders().stream()
                    .mapToLong(ClusterUsage.Holder::limitBytes)
                    .filter(limit -> limit > 0)
                    .min()
                    .orElse(16 * USUAL_MAXIMUM_BYTES);
            usualMaximumBytes =
                    Math.min(USUAL_MAXIMUM_BYTES, smallest * pgas.size() / (usage.isReplicated() ? 3 : 1) / 16);
        }
        return usualMaximumBytes;
    }
}

package io.pgas.collections;

import io.pgas.collections.internal.partition.Lifetime;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.internal.route.Cluster;
import java.time.Duration;

/**
 * Opens a {@link GlobalMap} whose entries expire or are evicted, or whose changes can be followed. It comes from {@link GlobalMap#builder}, and is for one thread.
 *
 * <p><b>The last to open wins.</b> The options are stored in the map, and hold for every handle in every process. {@link #open}
 * replaces all of them, also with none, so versions of an application that differ in them can run side by side. Writes follow the new
 * options at once. Entries that are there already follow within seconds, as far as the options are stricter: they get no more than the
 * new lifetimes from then on, and are evicted down to the new bound. {@link GlobalMap#open} changes nothing.
 *
 * <p><b>Time.</b> Lifetimes are rounded up to milliseconds. They run while the service is down, and stepping the date neither shortens
 * nor lengthens them. Only across a reboot, a restore or a failover to another host is the date used.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class GlobalMapBuilder<K, V> {
    private final Cluster cluster;
    private final String name;
    private final Codec<K> keyCodec;
    private final Codec<V> valueCodec;
    private long afterWrite;
    private long afterAccess;
    private long maximumBytes;
    private boolean needsFeed;

    GlobalMapBuilder(Cluster cluster, String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        this.cluster = cluster;
        this.name = name;
        this.keyCodec = keyCodec;
        this.valueCodec = valueCodec;
    }

    /**
     * Has each entry expire that long after it was last written, however often it is read.
     *
     * @throws IllegalArgumentException unless the lifetime is positive
     */
    public GlobalMapBuilder<K, V> expireAfterWrite(Duration lifetime) {
        afterWrite = Lifetime.toMillis(lifetime);
        return this;
    }

    /**
     * Has each entry expire once it has been neither read nor written for that long, or for up to an eighth longer. Reads are the
     * operations that give the value of one key, or of each of several; {@code containsKey} and iteration are none.
     *
     * @throws IllegalArgumentException unless the lifetime is positive
     */
    public GlobalMapBuilder<K, V> expireAfterAccess(Duration lifetime) {
        afterAccess = Lifetime.toMillis(lifetime);
        return this;
    }

    /**
     * Bounds the memory of one copy of the map's entries. An entry counts its key and its value, 48 bytes, and up to an eighth for
     * rounding. A write that needs room evicts entries that have seldom been used, and never its own.
     *
     * <p>Each partition has an equal share: there is one for each rank, or 32 in a replicated service. Writing an entry that is larger
     * than a share throws {@link IllegalArgumentException}, and changes nothing.
     *
     * @throws IllegalArgumentException unless the bound is positive
     */
    public GlobalMapBuilder<K, V> maximumBytes(long bytes) {
        if (bytes <= 0) {
            throw new IllegalArgumentException(
                    "maximumBytes must be positive, not " + bytes + "; leave it out for a map that never evicts");
        }
        maximumBytes = bytes;
        return this;
    }

    /**
     * Has the map record its changes, for {@link GlobalMap#subscribe(java.util.function.Consumer)}. Unlike the other options this is fixed
     * when the map is created. The newest 8 MiB of changes are retained on each rank, or in all in a replicated service, and do not
     * count towards {@link #maximumBytes}.
     */
    public GlobalMapBuilder<K, V> changeFeed() {
        needsFeed = true;
        return this;
    }

    /**
     * Does a {@link GlobalMap#open}, and stores the options in each partition, which takes a round trip for each. One that is
     * unavailable gets them when this handle first uses it.
     *
     * @throws IllegalArgumentException as {@link GlobalMap#open} does, or if the bound leaves a partition no room for any entry, or if a change feed is asked for and the map exists without one
     */
    public GlobalMap<K, V> open() {
        return new GlobalMap<>(
                cluster, name, keyCodec, valueCodec, new Policy(afterWrite, afterAccess, maximumBytes), needsFeed);
    }

    GlobalMap<K, V> openAsItIs() {
        return new GlobalMap<>(cluster, name, keyCodec, valueCodec, null, false);
    }
}

package io.pgas.collections;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.Pgas;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.codec.Sought;
import io.pgas.collections.internal.events.Follower.Listener;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.EntryView;
import io.pgas.collections.internal.map.KeyView;
import io.pgas.collections.internal.map.ValueView;
import io.pgas.collections.internal.partition.Change;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Lifetime;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.shard.Pipeline;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free hash map outside the Java heap, partitioned over all ranks and shared by everybody who opens its name.
 *
 * <p><b>Contents.</b> Keys and values are stored as their codecs' bytes, up to 16 MiB each, and are equal when those
 * bytes are, unless the value codec is not {@linkplain Codec#isCanonical canonical}. What you read is a copy.
 * Storing null throws {@link NullPointerException} and storing too much throws
 * {@link IllegalArgumentException}, with nothing changed; looking for either finds nothing.
 *
 * <p><b>Ordering.</b> Operations on one key are atomic and linearizable, from any thread of any process. Bulk
 * operations are not atomic. Views, iterators and streams are weakly consistent and in no particular order: they give
 * each entry that was present throughout exactly once, may or may not show other changes, and hold no resource.
 *
 * <p><b>Expiry and eviction.</b> An entry stays until it is removed, unless it was {@linkplain #set(Object, Object, Duration)
 * written with a lifetime} or the map was opened through a {@link #builder} that gave it one, or a bound. An expired entry is absent to
 * every operation at once, and never returns.
 *
 * <p><b>Blocking.</b> An operation on one key waits for nobody where its partition is mapped, and otherwise takes one
 * round trip, which does not heed interrupts; a handle's first on each rank takes more. The functions of
 * {@code compute}, {@code merge} and their kin run in the caller without a lock, and run again if the key changes
 * meanwhile. They take one trip to read, one to write, and up to two more for each conflict. Iteration takes one for
 * each page of up to 1,024 entries or 64 KiB.
 *
 * <p><b>Failure.</b> An operation that needs a lost rank throws {@link io.pgas.RankUnavailableException}, and was
 * applied at most once. One that stores a value in a full heap throws {@link io.pgas.OutOfGlobalMemoryException} and
 * changes nothing, even if it would replace a value, since the new one is written before the old one goes; reads and
 * removals still work. A process that dies in an operation leaves it whole or absent. After
 * {@link #destroy}, or once the {@code Pgas} is closed, operations throw {@link IllegalStateException}.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class GlobalMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    private final String name;
    private final ByteMap map;
    private final Codec<K> keyCodec;
    private final Codec<V> valueCodec;
    private final boolean holdsLongs;
    private final Function<byte @Nullable [], @Nullable V> decoder = this::decode;
    private final Function<byte @Nullable [], @Nullable V> countingDecoder = this::decodeRead;
    private final Set<K> keys;
    private final Collection<V> values;
    private final Set<Entry<K, V>> entries;

    private GlobalMap(
            Cluster cluster,
            String name,
            Codec<K> keyCodec,
            Codec<V> valueCodec,
            @Nullable Policy policy,
            boolean needsFeed) {
        this.name = name;
        this.map = new ByteMap(cluster, name, keyCodec, valueCodec, policy, needsFeed);
        this.keyCodec = keyCodec;
        this.valueCodec = valueCodec;
        this.holdsLongs = Codec.LONG.equals(valueCodec);
        this.keys = new KeyView<>(map, keyCodec);
        this.values = new ValueView<>(map, valueCodec);
        this.entries = new EntryView<>(map.everyRank(), keyCodec, valueCodec);
    }

    /**
     * Opens the map of that name, creating an empty one if there is none. Any rank or client may at any time; see
     * {@linkplain io.pgas.collections##names names} for what it waits for and throws. A map that has been given lifetimes or a bound keeps them.
     *
     * @throws IllegalArgumentException if the name is unfit, or stands for another kind or other codecs, or if the key
     *     codec is not {@linkplain Codec#isCanonical canonical}
     */
    public static <K, V> GlobalMap<K, V> open(Pgas pgas, String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        return builder(pgas, name, keyCodec, valueCodec).openAsItIs();
    }

    /**
     * Returns a builder, which opens the map of that name with lifetimes for its entries, a bound on its memory or a change feed.
     *
     * @throws IllegalArgumentException if the key codec is not {@linkplain Codec#isCanonical canonical}
     */
    public static <K, V> Builder<K, V> builder(Pgas pgas, String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        return new Builder<>(
                ((Cluster) Objects.requireNonNull(pgas, "pgas")).structures(),
                Objects.requireNonNull(name, "name"),
                Encodings.requireCanonical(
                        Objects.requireNonNull(keyCodec, "keyCodec"), "the keys of the map \"" + name + "\""),
                Objects.requireNonNull(valueCodec, "valueCodec"));
    }

    /** Returns the name by which this map was opened. */
    public String name() {
        return name;
    }

    /**
     * Returns the rank whose partition holds, or would hold, a key. It only computes, and never changes for this map.
     * In a replicated service the rank is nominal, and need not hold a copy.
     */
    public int rankOf(K key) {
        return map.rankOf(keyBytes(key));
    }

    /** Returns a copy of the value, or null if the key is absent. Linearizable; one round trip over Aeron. */
    @Override
    public @Nullable V get(@Nullable Object key) {
        byte[] bytes = Encodings.toFind(keyCodec, key);
        return bytes == null ? null : decodeRead(map.get(bytes));
    }

    /** Does a {@link #getInto(Object, byte[], int)} to the start of the buffer. */
    public int getInto(@Nullable K key, byte[] buffer) {
        return getInto(key, buffer, 0);
    }

    /**
     * Does a {@link #get}, but copies the value's encoding into a buffer instead of decoding it. Returns the encoding's length, or
     * -1 if the key is absent. An encoding that does not fit after the offset is not copied: call again with more room. Bytes after
     * the offset that do not receive the encoding may be set to zero.
     *
     * @throws IndexOutOfBoundsException if the offset is negative or beyond the buffer's length
     */
    @SuppressWarnings("ReferenceEquality") // It asks whether the key's array is the buffer itself.
    public int getInto(@Nullable K key, byte[] buffer, int offset) {
        Objects.checkFromToIndex(offset, buffer.length, buffer.length);
        byte[] bytes = Encodings.toFind(keyCodec, key);
        if (bytes == null) {
            return -1;
        }
        // The key is compared again if a first copy has to be repeated.
        int length = map.get(bytes == buffer ? bytes.clone() : bytes, buffer, offset);
        map.countRead(length >= 0);
        return length;
    }

    /** Tells whether the key is present, which does not count as a read of its entry. Linearizable; one round trip over Aeron. */
    @Override
    public boolean containsKey(@Nullable Object key) {
        return keys.contains(key);
    }

    /** Reads the whole map, as an iterator does, until a value is equal to this one. */
    @Override
    public boolean containsValue(@Nullable Object value) {
        return values.contains(value);
    }

    /** Stores a value, and returns the previous one or null. Linearizable; one round trip over Aeron. */
    @Override
    public @Nullable V put(K key, V value) {
        return decode(map.apply(KeyOp.PUT, keyBytes(key), valueBytes(value), NOTHING));
    }

    /** Does a {@link #put}, without fetching the previous value. */
    public void set(K key, V value) {
        map.apply(KeyOp.SET, keyBytes(key), valueBytes(value), NOTHING);
    }

    /**
     * Does a {@link #set(Object, Object)}, and has the entry expire after its own lifetime, whatever the map's is and however often it
     * is read. It may be evicted sooner. {@code addAndGet}, {@code replace(key, old, new)}, {@code compute} and their kin keep the entry's
     * deadline; any other write gives it the map's lifetime again, or none.
     *
     * @throws IllegalArgumentException unless the lifetime is positive. It is rounded up to milliseconds.
     */
    public void set(K key, V value, Duration lifetime) {
        map.set(keyBytes(key), valueBytes(value), Lifetime.toMillis(lifetime));
    }

    /**
     * Does a {@link #putIfAbsent(Object, Object)} whose entry has {@linkplain #set(Object, Object, Duration) its own lifetime}. An entry
     * that is there keeps the one that it has.
     */
    public @Nullable V putIfAbsent(K key, V value, Duration lifetime) {
        return decode(map.putIfAbsent(keyBytes(key), valueBytes(value), Lifetime.toMillis(lifetime)));
    }

    /** Does a {@link #replace(Object, Object, Object)} that gives the entry {@linkplain #set(Object, Object, Duration) its own lifetime}. */
    public boolean replace(K key, V oldValue, V newValue, Duration lifetime) {
        byte[] bytes = keyBytes(key);
        byte[] value = valueBytes(newValue);
        long millis = Lifetime.toMillis(lifetime);
        Sought<V> expected = Sought.of(valueCodec, oldValue);
        return expected != null && map.replace(bytes, value, expected, millis);
    }

    /** Stores a value and returns null, or returns the value that is there. Linearizable; one round trip over Aeron. */
    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return decode(map.apply(KeyOp.PUT_IF_ABSENT, keyBytes(key), valueBytes(value), NOTHING));
    }

    /**
     * Stores a value if the key is present, and returns the previous one or null. Linearizable; one round trip over
     * Aeron.
     */
    @Override
    public @Nullable V replace(K key, V value) {
        return decode(map.apply(KeyOp.REPLACE, keyBytes(key), valueBytes(value), NOTHING));
    }

    /**
     * Stores a value if the present one is equal to {@code oldValue}. Linearizable; one round trip over Aeron, or more
     * if the codec is not {@linkplain Codec#isCanonical canonical} and the bytes differ.
     */
    @Override
    public boolean replace(K key, V oldValue, V newValue) {
        byte[] bytes = keyBytes(key);
        byte[] value = valueBytes(newValue);
        Sought<V> expected = Sought.of(valueCodec, oldValue);
        return expected != null && map.applyIf(KeyOp.REPLACE_IF, bytes, value, expected);
    }

    /** Removes a key, and returns its value or null. Linearizable; one round trip over Aeron. */
    @Override
    public @Nullable V remove(@Nullable Object key) {
        byte[] bytes = Encodings.toFind(keyCodec, key);
        return bytes == null ? null : decode(map.apply(KeyOp.REMOVE, bytes, NOTHING, NOTHING));
    }

    /** Removes a key if its value is equal to this one, in the manner of {@link #replace(Object, Object, Object)}. */
    @Override
    public boolean remove(@Nullable Object key, @Nullable Object value) {
        byte[] bytes = Encodings.toFind(keyCodec, key);
        Sought<V> expected = Sought.of(valueCodec, value);
        return bytes != null && expected != null && map.applyIf(KeyOp.REMOVE_IF, bytes, NOTHING, expected);
    }

    /**
     * Atomically replaces a key's value, or its absence, by what the function makes of it; null means absent. It reads,
     * calls the function here, and writes if nothing has changed, or else starts again. If the function throws, nothing
     * changes.
     */
    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return update(key, old -> function.apply(key, old));
    }

    /** Does a {@link #compute}, unless the key is absent. */
    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function, "function");
        return update(key, old -> old == null ? null : function.apply(key, old));
    }

    /**
     * Stores {@code value} if the key is absent, and otherwise does a {@link #compute} that combines the two. For
     * counters, {@link #addAndGet} takes one round trip instead of two or more.
     */
    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(value, "value");
        Objects.requireNonNull(function, "function");
        return update(key, old -> old == null ? value : function.apply(old, value));
    }

    /** Does a {@link #computeIfPresent} for each key that an iterator yields. The function may not return null. */
    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        Objects.requireNonNull(function, "function");
        for (K key : keys) {
            update(key, old -> old == null ? null : Objects.requireNonNull(function.apply(key, old), "new value"));
        }
    }

    /**
     * Atomically adds to a key's value, which counts as zero if absent, and returns the sum. Overflow wraps around.
     * Linearizable; one round trip over Aeron.
     *
     * @throws UnsupportedOperationException unless the value codec is {@link Codec#LONG}
     */
    public long addAndGet(K key, long delta) {
        requireLongs();
        return map.add(keyBytes(key), delta);
    }

    /**
     * Returns a new adder, for one thread's many additions whose sums it does not need.
     *
     * @throws UnsupportedOperationException unless the value codec is {@link Codec#LONG}
     */
    public BufferedAdder<K> bufferedAdder() {
        requireLongs();
        return new BufferedAdder<>(map, keyCodec);
    }

    /**
     * Starts a {@link #get}, and waits only while too much is in flight. One thread's operations on one key apply in
     * the order in which it started them. The future is already complete where the partition is mapped; otherwise it
     * completes on a virtual thread, or on any thread of this rank that is in a join, a flush or a barrier. The value's
     * codec runs there, so it must not wait for what such a thread does next. Dependent actions may block and may call
     * this library, but one that is attached just as the future completes runs there too. Cancelling the future does
     * not withdraw the operation. Unlike {@code get}, this call refuses a null or oversized key; every other failure
     * arrives through the future.
     */
    public CompletableFuture<@Nullable V> getAsync(K key) {
        return map.<@Nullable V>applyAsync(KeyOp.GET, keyBytes(key), NOTHING, countingDecoder);
    }

    /**
     * Starts a {@link #put}, in the manner of {@link #getAsync}. The future gives the previous value. A null or
     * oversized key or value is refused by this call; every other failure arrives through the future.
     */
    public CompletableFuture<@Nullable V> putAsync(K key, V value) {
        return map.<@Nullable V>applyAsync(KeyOp.PUT, keyBytes(key), valueBytes(value), decoder);
    }

    /**
     * Reads many keys in a pipeline, each atomically. Returns a new map of those that were present, in the order given.
     * It is quicker than single gets in mapped partitions too, where the keys' cache misses overlap.
     * If a rank that it needs is lost, it throws and returns none.
     */
    public Map<K, V> getAll(Collection<? extends K> wanted) {
        List<? extends K> candidates = new ArrayList<>(wanted);
        List<K> asked = new ArrayList<>(candidates.size());
        byte[][] encoded = new byte[candidates.size()][];
        for (K key : candidates) {
            byte[] bytes = Encodings.toFind(keyCodec, key);
            if (bytes != null) {
                encoded[asked.size()] = bytes;
                asked.add(key);
            }
        }
        byte[][] found = new byte[asked.size()][];
        try (Pipeline pipeline = map.pipeline()) {
            map.batch().getAll(pipeline, encoded, found.length, found);
        }
        Map<K, V> result = LinkedHashMap.newLinkedHashMap(found.length);
        for (int index = 0; index < found.length; index++) {
            V value = decodeRead(found[index]);
            if (value != null) {
                result.put(asked.get(index), value);
            }
        }
        return result;
    }

    /**
     * Puts many entries in a pipeline, each atomically. All are encoded first, so a null or oversized one changes
     * nothing. If a rank is lost or full, any of the entries may have been put; the message says how many.
     */
    @Override
    public void putAll(Map<? extends K, ? extends V> source) {
        List<byte[]> newKeys = new ArrayList<>();
        List<byte[]> newValues = new ArrayList<>();
        source.forEach((key, value) -> {
            newKeys.add(keyBytes(key));
            newValues.add(valueBytes(value));
        });
        try (Pipeline pipeline = map.pipeline()) {
            map.batch()
                    .setAll(pipeline, newKeys.toArray(byte[][]::new), newKeys.size(), newValues.toArray(byte[][]::new));
        }
    }

    /** Returns {@link #mappingCount}, or {@link Integer#MAX_VALUE} if that is less. */
    @Override
    public int size() {
        return entries.size();
    }

    /**
     * Adds up the partitions' counts, one rank after another. The sum is exact while nobody writes, except that each
     * thread that was killed while inserting or removing may have left it one too high, for the few seconds until the
     * sweep that follows its death. Expired entries do not count: a partition that may have some is first walked to free them.
     */
    public long mappingCount() {
        return map.everyRank().count();
    }

    /** Looks for an entry, so it is right even where the count is too high. */
    @Override
    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Removes the entries page by page. Those put meanwhile may stay, and a failure leaves the rest. */
    @Override
    public void clear() {
        entries.clear();
    }

    /** Returns a live, weakly consistent view of the keys, which is fetched in pages and allows removal. */
    @Override
    public Set<K> keySet() {
        return keys;
    }

    /** Returns a live, weakly consistent view of the values, which is fetched in pages and allows removal. */
    @Override
    public Collection<V> values() {
        return values;
    }

    /** Returns a live, weakly consistent view of the entries, which is fetched in pages and allows removal. */
    @Override
    public Set<Entry<K, V>> entrySet() {
        return entries;
    }

    /**
     * Returns a view, like {@link #entrySet}, of the entries in this rank's own partition. Using it sends nothing, and
     * the views of all ranks together hold each entry once. In a client it is empty. In a replicated service it
     * holds the keys whose {@link #rankOf} is this rank, and reading them may take round trips.
     */
    public Set<Entry<K, V>> localEntrySet() {
        return new EntryView<>(map.ownRank(), keyCodec, valueCodec);
    }

    /**
     * Discards the map for everybody, gives its memory back and frees its {@linkplain io.pgas.collections##names name}.
     * Calling it again does nothing, even to a new structure of this name.
     *
     * @throws io.pgas.RankUnavailableException if a rank could not be reached; the next destroy or open of the name
     *     finishes
     */
    public void destroy() {
        map.destroy();
    }

    /**
     * Subscribes to the changes of a map that has a {@linkplain Builder#changeFeed change feed}, and returns once every later
     * one will reach the listener. Each comes once, and those of one key in their order. No writer waits for a subscriber. A gap is logged as a warning.
     *
     * @throws IllegalStateException if the map has no change feed
     */
    public Subscription subscribe(Consumer<? super MapChange<K, V>> listener) {
        return follow(listener, null);
    }

    /**
     * Does the same, but tells {@code onGap} how many changes it may have missed. They have all been made by then, so a listener that
     * keeps a copy of entries should drop it. After a rank has lost its heap, the number is not known, and is 1.
     */
    public Subscription subscribe(Consumer<? super MapChange<K, V>> listener, LongConsumer onGap) {
        return follow(listener, Objects.requireNonNull(onGap));
    }

    private Subscription follow(Consumer<? super MapChange<K, V>> listener, @Nullable LongConsumer onGap) {
        return new Subscription(
                map.follow(new Listener<>(this::decodeChange, Objects.requireNonNull(listener), onGap)));
    }

    private MapChange<K, V> decodeChange(byte[] event) {
        Change change = Change.read(event);
        return new MapChange<>(
                MapChange.Type.valueOf(change.type().name()),
                keyCodec.decode(change.key()),
                valueCodec.decode(change.value()));
    }

    /** Compares with the bytes that it read, so a function may change the object that it is given. */
    private @Nullable V update(K key, UnaryOperator<@Nullable V> function) {
        byte[] bytes = keyBytes(key);
        byte[] old = map.get(bytes);
        while (true) {
            V next = function.apply(old == null ? null : valueCodec.decode(old.clone()));
            if (old == null) {
                old = next == null ? null : map.apply(KeyOp.PUT_IF_ABSENT, bytes, valueBytes(next), NOTHING);
                if (old == null) {
                    return next;
                }
            } else if (next == null
                    ? map.apply(KeyOp.REMOVE_IF, bytes, NOTHING, old) != null
                    : map.apply(KeyOp.REPLACE_IF, bytes, valueBytes(next), old) != null) {
                return next;
            } else {
                old = map.get(bytes);
            }
        }
    }

    private void requireLongs() {
        if (!holdsLongs) {
            throw new UnsupportedOperationException("the map \"" + name + "\" has the value codec " + valueCodec.id()
                    + ", and only Codec.LONG can be added to; use merge instead");
        }
    }

    private byte[] keyBytes(K key) {
        return Encodings.toStore(keyCodec, key, "key");
    }

    private byte[] valueBytes(V value) {
        return Encodings.toStore(valueCodec, value, "value");
    }

    private @Nullable V decodeRead(byte @Nullable [] value) {
        map.countRead(value != null);
        return decode(value);
    }

    private @Nullable V decode(byte @Nullable [] value) {
        return value == null ? null : valueCodec.decode(value);
    }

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
    public static final class Builder<K, V> {
        private final Cluster cluster;
        private final String name;
        private final Codec<K> keyCodec;
        private final Codec<V> valueCodec;
        private long afterWrite;
        private long afterAccess;
        private long maximumBytes;
        private boolean needsFeed;

        private Builder(Cluster cluster, String name, Codec<K> keyCodec, Codec<V> valueCodec) {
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
        public Builder<K, V> expireAfterWrite(Duration lifetime) {
            afterWrite = Lifetime.toMillis(lifetime);
            return this;
        }

        /**
         * Has each entry expire once it has been neither read nor written for that long, or for up to an eighth longer. Reads are the
         * operations that give the value of one key, or of each of several; {@code containsKey} and iteration are none.
         *
         * @throws IllegalArgumentException unless the lifetime is positive
         */
        public Builder<K, V> expireAfterAccess(Duration lifetime) {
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
        public Builder<K, V> maximumBytes(long bytes) {
            if (bytes <= 0) {
                throw new IllegalArgumentException(
                        "maximumBytes must be positive, not " + bytes + "; leave it out for a map that never evicts");
            }
            maximumBytes = bytes;
            return this;
        }

        /**
         * Has the map record its changes, for {@link GlobalMap#subscribe(Consumer)}. Unlike the other options this is fixed
         * when the map is created. The newest 8 MiB of changes are retained on each rank, or in all in a replicated service, and do not
         * count towards {@link #maximumBytes}.
         */
        public Builder<K, V> changeFeed() {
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

        private GlobalMap<K, V> openAsItIs() {
            return new GlobalMap<>(cluster, name, keyCodec, valueCodec, null, false);
        }
    }
}

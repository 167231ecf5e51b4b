package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the buckets and nodes of several keys, in any partitions, only to have them in the cache. A search's misses depend on each
 * other, and too much lies between them and the next search's for the two to overlap. Here the searches go in step, and each step
 * reads in a short loop, so they do.
 *
 * <p>It follows links as an {@link OptimisticReader} does, and drops a search that meets anything unusual. One thread uses it.
 */
public final class Prefetcher {
    /** More keys gain nothing, and would push the first ones' lines out of the nearest cache. */
    public static final int MOST_KEYS = 32;

    private static final int MOST_NODES = 3;
    private static final int CACHE_LINE = 64;

    private final @Nullable OptimisticReader[] readers = new OptimisticReader[MOST_KEYS];
    private final long[] hashes = new long[MOST_KEYS];
    private final long[] versions = new long[MOST_KEYS];

    /** The word that each search reads next, and what it found there. */
    private final long[] places = new long[MOST_KEYS];

    private final long[] words = new long[MOST_KEYS];
    private int keys;

    @SuppressWarnings({"unused", "UnusedVariable"}) // The compiler drops a read whose value goes nowhere.
    private long unused;

    /** Fetches for the first {@code count} hashes, all in one partition. */
    public static void fetch(Partition partition, long[] keyHashes, int count) {
        Prefetcher prefetcher = new Prefetcher();
        for (int index = 0; index < count; index++) {
            prefetcher.add(partition, keyHashes[index]);
            if (prefetcher.keys == MOST_KEYS) {
                prefetcher.fetch();
            }
        }
        prefetcher.fetch();
    }

    /** Notes a key. There is room for {@link #MOST_KEYS} before each {@link #fetch}. */
    public void add(Partition partition, long keyHash) {
        readers[keys] = partition.reader;
        hashes[keys++] = Nodes.hash(keyHash);
    }

    /** Fetches what searches for the noted keys will read, and forgets them. Never fails. */
    public void fetch() {
        try {
            int searching = keys < 2 ? 0 : locateBuckets(keys);
            readWords(searching, 0);
            for (int nodes = 0; searching > 0; nodes++) {
                searching = followLinks(searching, nodes);
                readWords(searching, CACHE_LINE);
            }
        } catch (RuntimeException | InternalError unreadable) {
            // The operations themselves say why, if they fail too.
        }
        keys = 0;
    }

    private int locateBuckets(int count) {
        int kept = 0;
        for (int key = 0; key < count; key++) {
            OptimisticReader reader = reader(key);
            versions[key] = reader.view.begin();
            long bucket = versions[key] == OptimisticView.GONE ? 0 : reader.ownBucket(versions[key], hashes[key]);
            if (bucket > 0) {
                keep(key, kept++, bucket);
            }
        }
        return kept;
    }

    /** Also reads so many bytes further on, where that is in the same page and so just as readable. */
    private void readWords(int count, int further) {
        long sum = 0;
        for (int key = 0; key < count; key++) {
            OptimisticView view = reader(key).view;
            long place = places[key];
            words[key] = view.peek(place);
            sum += view.peek(Math.min(place + further, place | (Memory.PAGE_BYTES - Long.BYTES)));
        }
        unused = sum;
    }

    /** Keeps the searches that have another node to read, after so many nodes each, and returns how many those are. */
    private int followLinks(int count, int nodes) {
        int kept = 0;
        for (int key = 0; key < count; key++) {
            long word = words[key];
            if (reader(key).view.confirm(versions[key], places[key], Long.BYTES)
                    && nodes < MOST_NODES
                    && !Links.isMarked(word)
                    && (nodes > 0 || Links.isReady(word))
                    && !Links.leadsToBucket(word)
                    && !Links.leadsBeyond(word, hashes[key])) {
                keep(key, kept++, Links.node(word));
            }
        }
        return kept;
    }

    private void keep(int from, int to, long place) {
        if (from != to) {
            readers[to] = readers[from];
            hashes[to] = hashes[from];
            versions[to] = versions[from];
        }
        places[to] = place;
    }

    private OptimisticReader reader(int key) {
        return Objects.requireNonNull(readers[key]);
    }
}

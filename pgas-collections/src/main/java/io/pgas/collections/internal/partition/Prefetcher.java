package io.pgas.collections.internal.partition;

import java.util.ArrayList;
import java.util.List;

/**
 * Reads the buckets and nodes of several keys, in any partitions, only to have them in the cache. A search's misses depend on each
 * other, and too much lies between them and the next search's for the two to overlap. Here the searches go in step, and each step
 * reads in a short loop, so they do.
 *
 * <p>It follows links as an {@link OptimisticReader} does, but has a whole step confirmed at once, and drops a search that meets
 * anything unusual. One thread uses it.
 */
public final class Prefetcher {
    /** More keys gain nothing, and would push the first ones' lines out of the nearest cache. */
    public static final int MOST_KEYS = 32;

    private static final int MOST_NODES = 3;

    private final List<Searches> partitions = new ArrayList<>();
    private int keys;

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
        Searches searches = searchesIn(partition.reader);
        searches.hashes[searches.count++] = Nodes.hash(keyHash);
        keys++;
    }

    /** Fetches what searches for the noted keys will read, and forgets them. Never fails. */
    public void fetch() {
        try {
            if (keys > 1) {
                partitions.forEach(Searches::locateBuckets);
                for (int nodes = 0; nodes <= MOST_NODES; nodes++) {
                    for (Searches searches : partitions) {
                        searches.read(nodes > 0);
                    }
                    for (Searches searches : partitions) {
                        searches.followLinks(nodes > 0);
                    }
                }
            }
        } catch (RuntimeException | InternalError unreadable) {
            // The operations themselves say why, if they fail too.
        }
        keys = 0;
        partitions.forEach(searches -> searches.count = 0);
    }

    @SuppressWarnings("ReferenceEquality") // A reader stands for its partition.
    private Searches searchesIn(OptimisticReader reader) {
        for (int index = 0; index < partitions.size(); index++) {
            Searches searches = partitions.get(index);
            if (searches.reader == reader || searches.count == 0) {
                searches.reader = reader;
                return searches;
            }
        }
        partitions.add(new Searches(reader));
        return partitions.getLast();
    }

    /** The searches in one partition that are still going on. */
    private static final class Searches {
        OptimisticReader reader;
        int count;
        final long[] hashes = new long[MOST_KEYS];

        /** The word that each search reads next, and what it found there. */
        private final long[] places = new long[MOST_KEYS];

        private final long[] words = new long[MOST_KEYS];
        private long version;

        @SuppressWarnings({"unused", "UnusedVariable"}) // The compiler drops a read whose value goes nowhere.
        private long secondLines;

        Searches(OptimisticReader reader) {
            this.reader = reader;
        }

        void locateBuckets() {
            version = count == 0 ? OptimisticView.GONE : reader.view.begin();
            if (version == OptimisticView.GONE || !reader.locateBuckets(version, hashes, count, places, words)) {
                count = 0;
            }
            int kept = 0;
            for (int key = 0; key < count; key++) {
                hashes[kept] = hashes[key];
                places[kept] = places[key];
                kept += places[key] == 0 ? 0 : 1;
            }
            count = kept;
        }

        void read(boolean areNodes) {
            OptimisticView view = reader.view;
            long sum = 0;
            for (int key = 0; key < count; key++) {
                words[key] = view.peek(places[key]);
                sum += areNodes ? view.peekAhead(places[key], 1) : 0;
            }
            secondLines = sum;
        }

        void followLinks(boolean areNodes) {
            if (count == 0 || !reader.view.confirm(version, places, count)) {
                count = 0;
                return;
            }
            int kept = 0;
            for (int key = 0; key < count; key++) {
                long word = words[key];
                if ((areNodes || Links.isReady(word))
                        && !Links.leadsToBucket(word)
                        && !Links.leadsBeyond(word, hashes[key])) {
                    hashes[kept] = hashes[key];
                    places[kept++] = Links.node(word);
                }
            }
            count = kept;
        }
    }
}

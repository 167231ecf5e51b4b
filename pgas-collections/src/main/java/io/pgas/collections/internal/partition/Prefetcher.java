package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * Reads the buckets and nodes of several keys, only to have them in the cache. A search's misses depend on each other,
 * and its fences keep them from overlapping the next search's; here the searches go in step, and each step reads in a loop
 * without a fence, so they do.
 *
 * <p>Even reading a freed node can fail, so a node is read as a search would: after its hazard has been published and the word
 * that leads to it has been read again, unchanged and unmarked. A search that meets any change is dropped.
 * One guard has few hazards, so several are held at once, as far as they are idle.
 */
public final class Prefetcher {
    private static final int GUARDS = 8;

    /** Two hazards take turns, as in a {@link Cursor}. */
    private static final int KEYS_PER_GUARD = Guard.HAZARDS / 2;

    private static final int MOST_STEPS = 4;
    private static final int USUAL_NODE_BYTES = 144;

    private final Pool pool;
    private final Memory memory;
    private final Buckets buckets;

    public Prefetcher(Pool pool, BucketGeometry geometry) {
        this.pool = pool;
        this.memory = pool.memory();
        this.buckets = new Buckets(memory, pool.root(), geometry);
    }

    /** Fetches what searches for the first {@code count} hashes will read. */
    public void fetch(long[] hashes, int count) {
        Guard[] guards = new Guard[Math.min(GUARDS, Math.ceilDiv(count, KEYS_PER_GUARD))];
        int entered = 0;
        try {
            for (Guard guard; entered < guards.length && (guard = pool.tryEnterAtOnce()) != null; entered++) {
                guards[entered] = guard;
            }
            if (entered == 0) {
                return;
            }
            long[] places = fetchBuckets(hashes, count);
            int group = entered * KEYS_PER_GUARD;
            for (int first = 0; first < count; first += group) {
                int end = Math.min(first + group, count);
                boolean searching = true;
                for (int step = 0; step < MOST_STEPS && searching; step++) {
                    searching = protectNextNodes(guards, step, hashes, places, first, end);
                    prefetch(places, first, end, USUAL_NODE_BYTES);
                }
            }
        } finally {
            closeAll(guards, entered);
        }
    }

    /** Returns the address of each hash's bucket, or 0, and a last element that keeps what {@link Memory#prefetch} gives. */
    private long[] fetchBuckets(long[] hashes, int count) {
        long[] places = new long[count + 1];
        long width = buckets.width();
        for (int index = 0; index < count; index++) {
            places[index] = buckets.address(hashes[index] & -width);
        }
        prefetch(places, 0, count, Long.BYTES);
        return places;
    }

    /** Moves each search on to its next node, or to 0 if it has ended, and tells whether any goes on. */
    private boolean protectNextNodes(Guard[] guards, int step, long[] hashes, long[] places, int first, int end) {
        boolean searching = false;
        for (int index = first; index < end; index++) {
            long place = places[index];
            if (place != 0) {
                int key = index - first;
                int slot = 2 * (key % KEYS_PER_GUARD) + (step & 1);
                boolean found = step > 0 && Nodes.hash(memory, place) == hashes[index];
                places[index] = found ? 0 : protectNext(guards[key / KEYS_PER_GUARD], slot, place, hashes[index]);
                searching |= places[index] != 0;
            }
        }
        return searching;
    }

    /** An unused bucket reads as the end, and one that is being linked as marked. */
    private long protectNext(Guard guard, int slot, long place, long hash) {
        long word = memory.getLongVolatile(place);
        if (Links.isMarked(word)
                || Links.leadsToBucket(word)
                || Links.target(word) == Links.END
                || Long.compareUnsigned(Links.lowerBound(word), hash) > 0) {
            return 0;
        }
        long node = Links.node(word);
        guard.protect(slot, node);
        return memory.getLongVolatile(place) == word ? node : 0;
    }

    private void prefetch(long[] places, int first, int end, int bytes) {
        long sum = 0;
        for (int index = first; index < end; index++) {
            if (places[index] != 0) {
                sum += memory.prefetch(places[index], bytes);
            }
        }
        places[places.length - 1] = sum;
    }

    private static void closeAll(Guard[] guards, int count) {
        if (count > 0) {
            try {
                guards[count - 1].close();
            } finally {
                closeAll(guards, count - 1);
            }
        }
    }
}

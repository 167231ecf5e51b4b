package io.pgas.collections.internal.map;

import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.shard.Shard;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** A map's partitions on every {@code step}th rank from {@code firstRank} up to, but not including, {@code endRank}. */
public record PartitionRange(ByteMap map, int firstRank, int endRank, int step) {
    private static final int FIRST_PAGE_ITEMS = 16;

    public boolean covers(byte[] key) {
        int rank = map.shardNumber(key);
        return rank >= firstRank && rank < endRank && (rank - firstRank) % step == 0;
    }

    public long count() {
        long count = 0;
        for (int rank = firstRank; rank < endRank; rank += step) {
            count += count(map.shard(rank));
        }
        return count;
    }

    /** Frees the expired entries first, if there can be any. */
    private static long count(Shard<Partition> shard) {
        long count = shard.run(MapOperations.COUNT);
        if (count >= 0) {
            return count;
        }
        long from = 0;
        do {
            from = shard.run(MapOperations.REAP, from, 0);
        } while (from != 0);
        return shard.run(MapOperations.COUNT, 1, 0);
    }

    public int size() {
        return (int) Math.min(count(), Integer.MAX_VALUE);
    }

    /** A count is never too low but may be too high, so only zero is taken on trust. */
    public boolean isEmpty() {
        for (int rank = firstRank; rank < endRank; rank += step) {
            if (map.shard(rank).run(MapOperations.COUNT) != 0
                    && new PartitionRange(map, rank, rank + 1, 1).items(false).hasNext()) {
                return false;
            }
        }
        return true;
    }

    public void clear() {
        for (int rank = firstRank; rank < endRank; rank += step) {
            long from = 0;
            do {
                from = map.shard(rank).run(MapOperations.CLEAR_PAGE, from, 0);
            } while (from != 0);
        }
    }

    /** Iterates by pages, holding nothing in the heaps between them. Pages start small, for callers that stop early. */
    public Iterator<Page.Item> items(boolean withValues) {
        return new Iterator<>() {
            private int rank = firstRank;
            private long from;
            private int pageItems = FIRST_PAGE_ITEMS;
            private Iterator<Page.Item> fetched = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!fetched.hasNext() && rank < endRank) {
                    Page page = map.shard(rank)
                            .get(MapOperations.PAGE, new MapOperations.PageQuery(from, pageItems, withValues));
                    pageItems = Math.min(4 * pageItems, MapOperations.MOST_PAGE_ITEMS);
                    fetched = page.items().iterator();
                    from = page.next();
                    if (from == 0) {
                        rank += step;
                    }
                }
                return fetched.hasNext();
            }

            @Override
            public Page.Item next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return fetched.next();
            }
        };
    }
}

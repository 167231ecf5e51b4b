package io.pgas.collections.internal.partition;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import java.util.ArrayList;
import java.util.List;

/** Reads a {@link Page} of a partition's entries, as {@link Partition#page} promises. */
final class Paging {
    private static final int PAGE_BYTES = 64 << 10;
    private static final int PAGE_BUCKETS = 4096;

    private Paging() {}

    static Page read(Partition partition, Cursor cursor, long from, int mostItems, boolean withValues) {
        List<Page.Item> items = new ArrayList<>();
        long runHash = from;
        int runStart = 0;
        long bytes = 0;
        int bucketsPassed = 0;
        long now = -1;
        cursor.startAt(from);
        while (true) {
            switch (cursor.step(-1)) {
                case NODE -> {
                    long hash = cursor.hash();
                    if (Long.compareUnsigned(hash, runHash) > 0) {
                        if (items.size() >= mostItems || bytes >= PAGE_BYTES) {
                            return new Page(items, hash);
                        }
                        runHash = hash;
                        runStart = items.size();
                    }
                    if (now < 0 && cursor.isTimed()) {
                        // The time has to be read before a node, which may be copied and renewed afterwards.
                        now = partition.clock.now();
                        items.subList(runStart, items.size()).clear();
                        cursor.startAt(runHash);
                        continue;
                    }
                    if (hash == runHash && !(cursor.isTimed() && partition.expiry.hasExpired(cursor, now))) {
                        Page.Item item = new Page.Item(
                                hash,
                                cursor.key(),
                                withValues ? cursor.value() : NOTHING,
                                cursor.isTimed() ? partition.expiry.remaining(cursor, now) : null);
                        items.add(item);
                        bytes += item.key().length + item.value().length;
                    }
                    cursor.passNode();
                }
                case BUCKET -> {
                    if (++bucketsPassed >= PAGE_BUCKETS && Long.compareUnsigned(cursor.position(), runHash) > 0) {
                        return new Page(items, cursor.position());
                    }
                }
                case LOST -> {
                    items.subList(runStart, items.size()).clear();
                    cursor.startAt(runHash);
                }
                case LIMIT -> {
                    return new Page(items, 0);
                }
            }
        }
    }
}

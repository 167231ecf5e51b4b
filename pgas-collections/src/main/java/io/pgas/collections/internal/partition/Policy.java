package io.pgas.collections.internal.partition;

/**
 * How long a map's entries live, in milliseconds, and how much they may take. Zero stands for no limit.
 *
 * @param maximumBytes the bound of the whole map, of which each partition has an equal share
 */
public record Policy(long afterWrite, long afterAccess, long maximumBytes) {
    public static final Policy NONE = new Policy(0, 0, 0);

    public Policy {
        if (afterWrite < 0
                || afterWrite > Lifetime.MOST_MILLIS
                || afterAccess < 0
                || afterAccess > Lifetime.MOST_MILLIS
                || maximumBytes < 0) {
            throw new IllegalArgumentException("a map's lifetime or bound is out of range");
        }
    }

    /** Refuses a bound under which a map of so many partitions could hold nothing. */
    public void requireRoomInEach(int partitions) {
        long least = partitions * Eviction.LEAST_ENTRY_BYTES;
        if (maximumBytes != 0 && maximumBytes < least) {
            throw new IllegalArgumentException("maximumBytes is " + maximumBytes + ", but the map's " + partitions
                    + " partitions share it, and need " + least + " for one small entry each; raise it");
        }
    }
}

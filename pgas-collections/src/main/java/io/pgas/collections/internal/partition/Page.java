package io.pgas.collections.internal.partition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of a partition's entries in the order of their hashes. It may be empty even if it is not the last.
 *
 * @param next the hash from which to go on, or 0 after the last page
 */
public record Page(List<Item> items, long next) {
    /**
     * One entry, with the top half of its key's hash. Its value is empty if values were not asked for.
     *
     * @param lifetime what it has left, or null if it never expires
     */
    @SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared.
    public record Item(
            long hash, byte[] key, byte[] value, @Nullable Lifetime lifetime) {}
}

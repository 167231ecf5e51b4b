package io.pgas.collections.internal.names;

/**
 * What operators are shown of a structure, or of one of its parts. All but the first only rise, and are 0 for a kind without them.
 *
 * @param entries its entries, elements, jobs or retained messages
 */
public record Counts(long entries, long hits, long misses, long evictions, long expirations) {
    public static final Counts NONE = ofEntries(0);

    public static Counts ofEntries(long entries) {
        return new Counts(entries, 0, 0, 0, 0);
    }

    public Counts plus(Counts other) {
        return new Counts(
                entries + other.entries,
                hits + other.hits,
                misses + other.misses,
                evictions + other.evictions,
                expirations + other.expirations);
    }
}

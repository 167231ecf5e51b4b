package io.pgas.collections.internal.backup;

/** How many structures a backup has, and how many items they have together: entries, elements, jobs and counters' values. */
public record Totals(long structures, long items) {
    static final Totals NONE = new Totals(0, 0);

    Totals plusStructure(long itsItems) {
        return new Totals(structures + 1, items + itsItems);
    }
}

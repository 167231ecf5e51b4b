package io.pgas.internal.pool;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The slabs of one pool at about one moment, and those of them that are worth emptying.
 *
 * <p>In each size class it takes the sparsest slabs, for as long as their blocks fit in the others. That needs no new memory,
 * so it works on a full heap, and leaves less than a slab's worth free. A class that has no such slab has its sparsest one
 * replaced by a smaller.
 */
final class CompactionPlan {
    /** A slab as it was seen. */
    record Slab(int cell, long shape, int used, int capacity) {
        static Slab of(Slabs slabs, int cell, long state) {
            return new Slab(cell, CellState.shape(state), slabs.usedBlocks(state), slabs.capacity(state));
        }

        int sizeClass() {
            return CellState.sizeClass(shape);
        }

        int pages() {
            return CellState.pages(shape);
        }

        long usedBytes() {
            return (long) used * Slabs.blockBytes(shape);
        }

        double occupancy() {
            return (double) used / capacity;
        }
    }

    final int poolCell;
    private final List<Slab> withRoom = new ArrayList<>(1);
    private List<Slab> victims = List.of();
    private long pages;
    private long gain;

    CompactionPlan(int poolCell) {
        this.poolCell = poolCell;
    }

    /** Notes a slab, which takes no part unless it is {@code available}. */
    void add(Slab slab, boolean available) {
        pages += slab.pages();
        if (available && slab.used() < slab.capacity()) {
            withRoom.add(slab);
        }
    }

    /**
     * Chooses the slabs to empty.
     *
     * @param mayEmpty those whose blocks may move to the others
     * @param mayReplace those whose blocks may move to a new slab
     */
    void choose(Predicate<Slab> mayEmpty, Predicate<Slab> mayReplace) {
        if (pages <= 1) {
            return;
        }
        victims = new ArrayList<>();
        withRoom.sort(Comparator.comparingDouble(Slab::occupancy));
        Map<Integer, List<Slab>> classes = new TreeMap<>();
        withRoom.forEach(slab -> classes.computeIfAbsent(slab.sizeClass(), _ -> new ArrayList<>())
                .add(slab));
        classes.values().forEach(sparsestFirst -> choose(sparsestFirst, mayEmpty, mayReplace));
        victims.sort(Comparator.comparingDouble(Slab::occupancy));
    }

    /** Returns how many pages the pool's slabs have. */
    long pages() {
        return pages;
    }

    /** Returns how many of them the plan would give back. */
    long gain() {
        return gain;
    }

    /** Returns the sparsest of the chosen slabs, up to the first with which they hold so many bytes. */
    List<Slab> victims(long mostBytes) {
        int count = 0;
        for (long bytes = 0; count < victims.size() && bytes < mostBytes; count++) {
            bytes += victims.get(count).usedBytes();
        }
        return victims.subList(0, count);
    }

    private void choose(List<Slab> sparsestFirst, Predicate<Slab> mayEmpty, Predicate<Slab> mayReplace) {
        long free = 0;
        for (Slab slab : sparsestFirst) {
            free += slab.capacity() - slab.used();
        }
        int before = victims.size();
        for (Slab slab : sparsestFirst) {
            // Its own free blocks go with it, and those in use take as many of the others'.
            if (slab.capacity() <= free && mayEmpty.test(slab)) {
                free -= slab.capacity();
                victims.add(slab);
                gain += slab.pages();
            }
        }
        Slab sparsest = sparsestFirst.getFirst();
        if (victims.size() == before && mayReplace.test(sparsest)) {
            int saved = sparsest.pages() - Slabs.pagesFor(sparsest.sizeClass(), sparsest.used());
            if (4 * saved >= sparsest.pages()) {
                victims.add(sparsest);
                gain += saved;
            }
        }
    }
}

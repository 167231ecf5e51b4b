package io.pgas.internal.pool;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a sweep has recovered on one rank, and what kept it from doing more. Not thread-safe. */
public final class Tally {
    /** The order is part of the wire format. */
    public enum Item {
        /** The size of the blocks, slabs and pools below. */
        BYTES,
        BLOCKS,
        /** Slabs and pages of bookkeeping that were left half reserved or half released. */
        SLABS,
        /** Pools of structures that were left half created or half destroyed. */
        POOLS,
        LIST_NODES,
        LIST_SLOTS,
        /** By how much the sizes of maps were too high. */
        MISCOUNTS
    }

    private final Map<Item, Long> amounts = new EnumMap<>(Item.class);
    private final Set<String> obstacles = new LinkedHashSet<>();

    public void add(Item item, long amount) {
        amounts.merge(item, amount, Long::sum);
    }

    public void addAll(Tally other) {
        other.amounts.forEach(this::add);
        obstacles.addAll(other.obstacles);
    }

    public long get(Item item) {
        return amounts.getOrDefault(item, 0L);
    }

    /** Tells whether nothing was recovered. */
    public boolean isEmpty() {
        return amounts.values().stream().allMatch(amount -> amount == 0);
    }

    /** Notes why something was left undone, and the remedy. */
    public void addObstacle(String obstacle) {
        obstacles.add(obstacle);
    }

    public List<String> obstacles() {
        return List.copyOf(obstacles);
    }

    @Override
    public String toString() {
        return amounts + " " + obstacles;
    }
}

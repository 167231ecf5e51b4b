package io.pgas.collections.lincheck;

import io.pgas.collections.internal.names.Kind;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Evacuates every block but its own copies. It takes no steps for slabs, so a search spends its switches on the moves. */
final class EveryBlock implements Evacuation {
    private final Guard guard;
    private final List<Long> named;
    private final List<Long> copies = new ArrayList<>();

    private EveryBlock(Guard guard, List<Long> named) {
        this.guard = guard;
        this.named = named;
    }

    /** Shrinks and moves a structure whose relocator walks it, and returns 0. */
    static long move(Participant mover, int rank, Kind kind, long token) {
        Pool pool = mover.pools(rank).open(token, kind.poolKind());
        return move(pool, kind.relocator(pool, mover.heap(rank)), List.of());
    }

    /** Does the same for a relocator that asks which blocks there are. It is told of those {@code named} that still exist. */
    static long move(Pool pool, Relocator relocator, List<Long> named) {
        try (Guard guard = pool.enter()) {
            Evacuation evacuation = new EveryBlock(guard, named);
            relocator.shrink(guard, evacuation);
            relocator.relocate(guard, evacuation);
        }
        return 0;
    }

    @Override
    public boolean contains(long block) {
        return !copies.contains(block);
    }

    @Override
    public void forEachBlock(LongConsumer action) {
        for (long block : named) {
            if (guard.probe(SLAB_HAZARD, block)) {
                action.accept(block);
            }
        }
    }

    @Override
    public long allocate(int bytes) {
        copies.add(guard.allocate(bytes));
        return copies.getLast();
    }

    @Override
    public boolean awaitOperations() {
        return false;
    }
}

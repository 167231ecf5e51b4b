package io.pgas.internal.pool;

import io.pgas.internal.memory.Damage;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the structures in a stored heap whose pools have passed the {@link PoolCheck}. It finishes what dead processes
 * began, as the next operations would, so it needs a private view of the heap.
 */
public final class StructureCheck {
    private final Pools pools;
    private final Set<Long> checkedTokens = new HashSet<>();
    private final Map<String, ReachedBlocks> sound = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    public StructureCheck(Pools pools) {
        this.pools = pools;
    }

    /** Checks the structure in a live pool, and tells whether it is sound so far. */
    public boolean check(String name, Pool pool, Tracer tracer) {
        return attempt(name, () -> {
            Damage.require(checkedTokens.add(pool.token()), "its pool has another name too");
            ReachedBlocks reached = new ReachedBlocks(pools, pool);
            try (Guard guard = pool.enter()) {
                tracer.check(guard, reached);
            }
            sound.put(name, reached);
        });
    }

    /** Runs a step, and tells whether it ended without a problem, which is otherwise noted under {@code name}. */
    public boolean attempt(String name, Runnable step) {
        try {
            step.run();
            return true;
        } catch (UncheckedIOException unreadable) {
            throw unreadable;
        } catch (RuntimeException damage) {
            problems.add(name + ": " + Damage.clauseOf(damage));
            return false;
        }
    }

    /** Checks what concerns all structures together, once each has been checked, and returns every problem. */
    public List<String> finish() {
        if (problems.isEmpty() && attempt("the pools", this::checkUnnamedPools) && attempt("the pools", pools::tidy)) {
            sound.forEach((name, reached) -> attempt(name, reached::requireInUse));
        }
        return List.copyOf(problems);
    }

    /** A creator's death leaves an empty pool. One that holds anything has lost its name, and a sweep would destroy it. */
    private void checkUnnamedPools() {
        BitSet owners = new BitSet();
        pools.cells.forEach((_, state) -> {
            if (CellState.isSlab(state)) {
                owners.set(CellState.poolCell(state));
            }
        });
        owners.stream()
                .mapToLong(pools.cells::state)
                .forEach(pool -> Damage.require(
                        !CellState.isLive(pool) || checkedTokens.contains(CellState.tokenOf(pool)),
                        "a structure is missing from the catalog"));
    }
}

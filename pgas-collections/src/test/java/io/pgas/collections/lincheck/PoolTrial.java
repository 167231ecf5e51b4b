package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.DESTROY;
import static io.pgas.testing.model.Verb.PEEK;
import static io.pgas.testing.model.Verb.POLL;
import static io.pgas.testing.model.Verb.STIR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.util.ArrayList;
import java.util.List;

/** A pool with instant reuse, under Treiber's stack, which goes wrong as soon as a block is shared or reused too early. */
public class PoolTrial extends Trial {
    static final List<Verb> VERBS = List.of(APPEND, APPEND, APPEND, POLL, POLL, PEEK, STIR);

    static final List<Scenario> SCENARIOS = List.of(
            // The top block comes back to the top over another successor, unless a hazard keeps it away.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(POLL))
                    .lane(Call.of(POLL), Call.of(POLL), Call.of(APPEND, 3)),
            // Both need a new slab.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(APPEND, 3))
                    .lane(Call.of(APPEND, 4)),
            // An empty slab is released while it is wanted again.
            Scenario.after(Call.of(APPEND, 1))
                    .lane(Call.of(POLL), Call.of(STIR))
                    .lane(Call.of(PEEK), Call.of(APPEND, 2)),
            // The pool is destroyed under a caller.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(APPEND, 3), Call.of(POLL))
                    .lane(Call.of(DESTROY)));

    private static final int KIND = 9;
    private static final int VALUE = 8;
    private static final int NODE_BYTES = 16;

    private final long token = processes.getFirst().pools(0).create(KIND).token();
    private final List<Pool> pools = handles(process -> process.pools(0).open(token, KIND));

    public PoolTrial() {
        super(1);
    }

    /** A negative control: it frees without a hazard scan. */
    public static final class Hasty extends PoolTrial {
        @Override
        void discard(Guard guard, long node) {
            guard.free(node);
        }
    }

    void discard(Guard guard, long node) {
        guard.retire(node);
    }

    @Override
    final long apply(int process, Call call) {
        Pool pool = pools.get(process);
        switch (call.verb()) {
            case STIR -> processes.get(process).pools(0).tidy();
            case DESTROY -> pool.destroy();
            default -> {
                try (Guard guard = pool.tryEnter()) {
                    if (guard == null) {
                        return Model.DESTROYED;
                    }
                    return call.verb() == APPEND ? push(pool, guard, call.value()) : top(pool, guard, call.verb());
                }
            }
        }
        return 0;
    }

    @Override
    final List<Long> audit() {
        Pool pool = pools.getFirst();
        if (!pool.isLive()) {
            return List.of(Model.DESTROYED);
        }
        processes.getFirst().pools(0).tidy();
        long blocks = pool.usage().blocks();
        List<Long> items = new ArrayList<>();
        long node = pool.memory().getLongVolatile(pool.root());
        for (; node != 0 && items.size() <= blocks; node = pool.memory().getLongVolatile(node)) {
            items.add(pool.memory().getLongVolatile(node + VALUE));
        }
        assertEquals(items.size(), blocks, "blocks in use");
        return items;
    }

    private static long push(Pool pool, Guard guard, long value) {
        Memory memory = pool.memory();
        long node = guard.allocate(NODE_BYTES);
        memory.putLongPlain(node + VALUE, value);
        while (true) {
            long top = memory.getLongVolatile(pool.root());
            memory.putLongPlain(node, top);
            if (memory.compareAndSetLong(pool.root(), top, node)) {
                return 1;
            }
        }
    }

    private long top(Pool pool, Guard guard, Verb verb) {
        Memory memory = pool.memory();
        for (long node; (node = memory.getLongVolatile(pool.root())) != 0; ) {
            guard.protect(0, node);
            if (memory.getLongVolatile(pool.root()) == node) {
                long value = memory.getLongPlain(node + VALUE);
                if (verb == PEEK) {
                    return value;
                }
                if (memory.compareAndSetLong(pool.root(), node, memory.getLongPlain(node))) {
                    discard(guard, node);
                    return value;
                }
            }
        }
        return 0;
    }
}

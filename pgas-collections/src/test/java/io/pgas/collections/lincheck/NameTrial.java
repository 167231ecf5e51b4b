package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Verb.DESTROY;
import static io.pgas.testing.model.Verb.OPEN;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.testing.model.Call;
import java.util.List;
import java.util.random.RandomGenerator;

/** One name, whose structure has a part on each of two ranks. A call's key is its lane, which has one handle. */
public final class NameTrial extends Trial {
    static final List<Scenario> SCENARIOS = List.of(
            // Both create it, and the catalog with it.
            Scenario.after().lane(Call.of(OPEN, 0, 1)).lane(Call.of(OPEN, 1, 2)),
            // It is opened while it is destroyed.
            Scenario.after(Call.of(OPEN, 0, 1)).lane(Call.of(DESTROY, 0, 0)).lane(Call.of(OPEN, 1, 2)),
            // It is destroyed while its creator still copies it.
            Scenario.after(Call.of(OPEN, 0, 1), Call.of(DESTROY, 0, 0))
                    .lane(Call.of(OPEN, 0, 2))
                    .lane(Call.of(OPEN, 1, 3), Call.of(DESTROY, 1, 0)));

    private static final int RANKS = 2;

    private final Structure[] handles = new Structure[Scenario.LANES];

    public NameTrial() {
        super(RANKS);
    }

    static Call randomCall(int lane, RandomGenerator random) {
        return Call.of(random.nextInt(3) == 0 ? DESTROY : OPEN, lane, 1 + random.nextInt(9));
    }

    @Override
    long apply(int process, Call call) {
        if (call.verb() == OPEN) {
            handles[call.key()] = Structure.open(
                    processes.get(process),
                    "it",
                    MapKind.INSTANCE,
                    List.of(),
                    Placement.everywhere(RANKS),
                    call.value());
            return handles[call.key()].descriptor().parameter();
        }
        if (handles[call.key()] != null) {
            handles[call.key()].destroy();
        }
        return 0;
    }

    @Override
    List<Long> audit() {
        List<Long> values = registeredOn(0);
        assertEquals(values, registeredOn(1), "the ranks' copies");
        return values;
    }

    private List<Long> registeredOn(int rank) {
        return new Catalog(processes.getFirst().pools(rank))
                .list().stream().map(copy -> copy.descriptor().parameter()).toList();
    }
}

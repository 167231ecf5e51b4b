package io.pgas.collections.internal.names;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Tally;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LaterFormatTest {
    @ParameterizedTest
    @MethodSource("io.pgas.collections.internal.names.Kind#all")
    void aSweepLeavesTheBlocksOfAStructureThatItCannotRead(Kind kind) {
        Participant owner = new ArrayWorld(1, 32).join(0);
        Descriptor later =
                new Descriptor("later", kind, kind.format() + 1, 7, 0, 0, Placement.everywhere(1), List.of());
        long token = new Catalog(owner.pools(0)).register(later, Stage.LIVE).token();
        Pool pool = owner.pools(0).open(token, kind.poolKind());
        try (Guard guard = pool.enter()) {
            guard.allocate(16);
        }

        Tally tally = ClusterSweep.run(owner, Duration.ZERO).getFirst();

        assertEquals(1, pool.usage().blocks());
        assertTrue(tally.obstacles().getFirst().contains("the release that created it"), tally::toString);
    }
}

package io.pgas;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.reclaim.Reclamation;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.testing.Nodes;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** A guard asks for a node's route after reading the link and before publishing its hazard, which is where this steps in. */
class OvertakenProtectTest {
    @Test
    void nodeThatIsFreedBeforeItsHazardIsPublishedIsNotReturned() {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            GlobalPtr word = pgas.attach(Long.BYTES).pointer();
            GlobalPtr first = Nodes.selfLinked(pgas);
            GlobalPtr second = Nodes.selfLinked(pgas);
            pgas.memory().putLong(word, first.bits());
            LongFunction<Route> overtaking = pointer -> {
                if (pointer == first.bits()) {
                    pgas.memory().putLong(word, second.bits());
                    pgas.retire(first);
                    Nodes.collect(pgas);
                }
                return ((Cluster) pgas).route(0);
            };

            try (PointerGuard guard = new Reclamation(pgas.memory(), overtaking, -1, "").guard()) {
                assertEquals(second, guard.protect(word));
                pgas.retire(second);
                Nodes.collect(pgas);
                assertFalse(Nodes.isAttached(pgas, first));
                assertTrue(Nodes.isAttached(pgas, second));
            }
        }
    }
}

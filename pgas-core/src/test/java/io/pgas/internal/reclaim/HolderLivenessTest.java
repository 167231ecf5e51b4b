package io.pgas.internal.reclaim;

import static io.pgas.internal.reclaim.HolderLiveness.PROBE_PERIOD_NANOS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Await;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class HolderLivenessTest {
    private final Set<String> probed = ConcurrentHashMap.newKeySet();
    private final HolderLiveness liveness =
            new HolderLiveness(address -> probed.add(address) && address.equals("closed"));

    @Test
    void aSuccessorAtTheSameAddressProvesADeath() {
        liveness.onClaim(-1, "one", 0);
        liveness.onClaim(-2, "two", 0);
        liveness.onClaim(-3, "one", 0);
        assertTrue(liveness.hasDied(-1));
        assertFalse(liveness.hasDied(-2));
        assertFalse(liveness.hasDied(-3));
    }

    @Test
    void onlyIdleHoldersWithGuardsAreProbedAndOnlyAClosedPortProvesADeath() {
        liveness.onClaim(-1, "silent", 0);
        liveness.onClaim(-2, "closed", 0);
        liveness.onClaim(-3, "without guards", 0);
        liveness.onClaim(-4, "busy", 1);
        liveness.review(Set.of(-1L, -2L, -4L), PROBE_PERIOD_NANOS);
        Await.until(() -> liveness.hasDied(-2) && probed.contains("silent"), () -> "both are probed");
        assertEquals(Set.of("silent", "closed"), probed);
        assertFalse(liveness.hasDied(-1));
    }
}

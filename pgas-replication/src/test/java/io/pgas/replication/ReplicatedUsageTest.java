package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplicatedUsageTest {
    @Test
    void theFiguresStayWholeWhileAHolderIsMissing() {
        try (Holders holders = new Holders(3)) {
            Pgas client = holders.client();
            GlobalQueue.open(client, "queue", Codec.LONG).addAll(List.of(1L, 2L, 3L));
            GlobalList.open(client, "list", Codec.LONG).addAll(List.of(1L, 2L));
            ClusterUsage whole = await(client, usage -> usage.isReady() && usage.isAvailable());
            assertTrue(whole.isReplicated());
            assertEquals(
                    3, whole.holders().stream().filter(it -> it.fullness() > 0).count());
            assertEquals(
                    List.of(2L, 3L),
                    whole.structures().stream()
                            .map(ClusterUsage.Structure::entries)
                            .toList());
            assertEquals(
                    whole.structures(),
                    ClusterUsage.of(holders.holder(0), Await.PATIENCE).structures());

            holders.halt(2);
            ClusterUsage rest = await(client, ClusterUsage::isAvailable);
            assertFalse(rest.isReady());
            assertTrue(rest.missingRanks().contains(2), rest::toString);
            assertEquals(whole.structures(), rest.structures());
        }
    }

    private static ClusterUsage await(Pgas client, Predicate<ClusterUsage> condition) {
        ClusterUsage[] last = new ClusterUsage[1];
        Await.until(
                () -> {
                    last[0] = ClusterUsage.of(client, Duration.ofMillis(500));
                    return condition.test(last[0]);
                },
                () -> "the usage changes: " + last[0]);
        return last[0];
    }
}

package io.pgas.collections.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Only memory limits the number of structures. */
class ManyStructuresTest {
    private static final long MOST_BYTES_EACH = 16 << 10;

    @ParameterizedTest
    @EnumSource
    void smallStructuresFillAHeapToItsLimit(Store.Kind kind) {
        long limit = 8 << 20;
        try (LocalCluster cluster = LocalCluster.start(1, config -> config.heapLimit(limit))) {
            int made = 0;
            try {
                for (; ; made++) {
                    Store store = Store.open(kind, cluster.rank(0), "tenant-" + made);
                    for (int number = 0; number < 10; number++) {
                        store.add(number, 16 + 20 * number);
                    }
                }
            } catch (OutOfGlobalMemoryException full) {
                assertTrue(full.getMessage().contains("its limit"), full::getMessage);
            }
            assertTrue(made > limit / MOST_BYTES_EACH, "only " + made + " fitted");
        }
    }

    @Test
    @Tag("slow")
    void aHundredThousandSmallMapsTakeLittleAndCanBeListedSweptAndDestroyed() {
        int maps = Integer.getInteger("pgas.test.maps", 100_000);
        try (LocalCluster cluster = LocalCluster.start(1, _ -> {})) {
            Pgas pgas = cluster.rank(0);
            timed("creating", () -> {
                for (int number = 0; number < maps; number++) {
                    GlobalMap<String, String> map = open(pgas, number);
                    for (int entry = 0; entry < 10; entry++) {
                        map.set("key" + entry, "x".repeat(10 * entry));
                    }
                }
            });
            long reserved = pgas.metrics().getHeapReservedBytes();
            System.out.println(reserved / maps + " bytes for each map");
            assertTrue(reserved <= maps * MOST_BYTES_EACH, reserved + " bytes are reserved");

            timed(
                    "listing",
                    () -> assertEquals(
                            maps, Inventory.of((Cluster) pgas, 0).parts().size()));
            timed("sweeping", () -> {
                Tally tally = HeapSweep.run(((Cluster) pgas).route(0).heap(), Await.PATIENCE);
                assertTrue(tally.isEmpty() && tally.obstacles().isEmpty(), tally::toString);
            });
            timed("opening and destroying", () -> {
                for (int number = 0; number < maps; number++) {
                    GlobalMap<String, String> map = open(pgas, number);
                    assertEquals(10, map.size());
                    map.destroy();
                }
            });
            Await.until(
                    () -> pgas.metrics().getHeapReservedBytes() < reserved / 100,
                    () -> "the heap shrinks from " + pgas.metrics().getHeapReservedBytes());
        }
    }

    private static GlobalMap<String, String> open(Pgas pgas, int number) {
        return GlobalMap.open(pgas, "tenant-" + number, Codec.STRING, Codec.STRING);
    }

    private static void timed(String what, Runnable step) {
        long start = System.nanoTime();
        step.run();
        System.out.println(what + " took " + (System.nanoTime() - start) / 1_000_000 + " ms");
    }
}

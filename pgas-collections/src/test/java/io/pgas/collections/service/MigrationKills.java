package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.format.ChurnedService;
import io.pgas.collections.format.KilledFixture;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;

/** Kills a rank at each line of its migration. The layer {@code stored} starts this. */
class MigrationKills {
    private static final String READER = "io.pgas.collections.internal.format1.";
    private static final String UNFINISHED = "rank-1.heap.new";

    @Test
    void aroundTheRename() throws Exception {
        killAtEachLineOf("host.ClusterDirectory.installHeap");
    }

    @Test
    void whileTheNewHeapIsWritten() throws Exception {
        killAtEachLineOf(
                "runtime.HeapMigration.run",
                "runtime.HeapMigration.fill",
                "heap.HeapFile.create",
                "heap.Format1Heap.copy",
                "heap.StoredHeap.beginSession",
                READER + "OldCatalog.copy",
                READER + "OldList.read",
                READER + "OldWorkQueue.read");
    }

    /** The control: a migration that gave the new heap the old one's name before it had filled it. */
    @Test
    void aHeapThatIsInstalledUnfinishedIsCaught() throws Exception {
        try (Ranks ranks = service()) {
            Path base = ranks.heaps().path();
            KilledFixture.unpack(base);
            Path heap = KilledFixture.heapFile(base, 1);
            HeapImage old = HeapImage.of(heap);
            StepKiller killer = new StepKiller(READER + "OldWorkQueue.read");
            assertTrue(killer.killAtNextStep(ranks.program(Agent.class), 1));
            StoredHeap.markNew(heap.resolveSibling(UNFINISHED));
            Files.move(heap.resolveSibling(UNFINISHED), heap, StandardCopyOption.ATOMIC_MOVE);
            AssertionError caught = assertThrows(AssertionError.class, () -> assertResumes(base, old, killer));
            System.out.println(
                    "caught: " + caught.getMessage().lines().findFirst().orElseThrow());
        }
    }

    private static void killAtEachLineOf(String... methods) throws Exception {
        StepKiller killer = new StepKiller(methods);
        int kills = 0;
        for (boolean more = true; more; kills++) {
            try (Ranks ranks = service()) {
                Path base = ranks.heaps().path();
                KilledFixture.unpack(base);
                HeapImage old = HeapImage.of(KilledFixture.heapFile(base, 1));
                more = killer.killAtNextStep(ranks.program(Agent.class), 1);
                assertResumes(base, old, killer);
            }
        }
        killer.assertEveryMethodWasHit();
        System.out.println(kills + " kills");
    }

    private static Ranks service() {
        return new Ranks(ChurnedService.SIZE, Layout.SHM)
                .env("PGAS_MODE", "service")
                .env("PGAS_CLUSTER", ChurnedService.NAME);
    }

    private static void assertResumes(Path base, HeapImage old, StepKiller killer) throws IOException {
        Path heap = KilledFixture.heapFile(base, 1);
        HeapImage left = HeapImage.of(heap);
        long format = left.page(0).duplicate().order(ByteOrder.LITTLE_ENDIAN).getLong(Long.BYTES);
        assertTrue(left.equals(old) || format == HeapHeader.FORMAT, killer::lastStep);
        assertDoesNotThrow(() -> KilledFixture.assertOpensWhole(base), killer::lastStep);
        assertFalse(Files.exists(heap.resolveSibling(UNFINISHED)), killer::lastStep);
    }
}

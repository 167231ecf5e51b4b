package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.onceRefused;
import static io.pgas.collections.service.UntrustedHeapTest.loss;
import static io.pgas.collections.service.UntrustedHeapTest.refusal;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.format.ChurnedService;
import io.pgas.collections.format.KilledFixture;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.runtime.StoredHeapCheck;
import io.pgas.testing.Scratch;
import io.pgas.testing.SmallSharedMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens around the migration of a heap of format 1. {@code Format1Test} checks each kind's contents in detail. */
class MigrationTest {
    private static final long POOL_ZONE = 2 << 20;

    @Test
    void aServiceThatWasKilledUnderWritersOpensWhole() throws Exception {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            Path directory = KilledFixture.unpack(scratch.path());
            KilledFixture.assertOpensWhole(scratch.path());
            assertEquals(
                    Set.of("roster", "rank-0.heap", "rank-1.heap", "rank-2.heap"),
                    Set.of(directory.toFile().list()));
        }
    }

    @Test
    void othersWaitForTheRankAndLeaveItsHeapAlone() throws Exception {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            Path base = scratch.path();
            KilledFixture.unpack(base);
            HeapImage old = HeapImage.of(KilledFixture.heapFile(base, 1));
            try (Pgas hasty = Pgas.join(ChurnedService.config(base)
                            .client()
                            .timeout(Duration.ofMillis(200))
                            .build());
                    Pgas patient = ChurnedService.start(base, 0)) {
                CompletableFuture<RouteKind> route =
                        CompletableFuture.supplyAsync(() -> patient.routeKind(1), Thread::startVirtualThread);
                // The other waiter's looks lock the heap for a moment.
                onceRefused(() -> hasty.routeKind(1), "has yet to migrate its heap");
                assertEquals(old, HeapImage.of(KilledFixture.heapFile(base, 1)));

                ChurnedService.start(base, 1).close();
                assertEquals(
                        List.of(RouteKind.MAPPED, RouteKind.MAPPED),
                        List.of(route.get(), onceBack(() -> hasty.routeKind(1))));
            }
        }
    }

    /** The release of format 1 knows a mapper by its lock on one byte, whose number is never 0. */
    @Test
    void aMigrationAndAMapperOfTheEarlierReleaseKeepEachOtherOut() throws Exception {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            KilledFixture.unpack(scratch.path());
            Path heap = KilledFixture.heapFile(scratch.path(), 0);
            HeapImage old = HeapImage.of(heap);
            try (SharedFile mapper = SharedFile.open(heap)) {
                try (StoredHeap migrating = StoredHeap.tryLock(heap)) {
                    assertTrue(migrating.needsMigration());
                    assertFalse(mapper.tryLock(7));
                }
                assertTrue(mapper.tryLock(7));
                String refusal = assertThrows(PgasException.class, () -> ChurnedService.start(scratch.path(), 0))
                        .getMessage();
                assertTrue(refusal.contains("earlier release of pgas; stop every such rank and client"), refusal);
                assertEquals(old, HeapImage.of(heap));
            }
            KilledFixture.assertOpensWhole(scratch.path());
        }
    }

    @Test
    void theHeapOfFormat1IsAnOlderCopyOnceItHasBeenMigrated() throws Exception {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            Path base = scratch.path();
            KilledFixture.unpack(base);
            Path heap = KilledFixture.heapFile(base, 2);
            HeapImage old = HeapImage.of(heap);
            UUID identity = HeapFile.peek(heap).uuid();
            ChurnedService.start(base, 2).close();
            assertEquals(identity, HeapFile.peek(heap).uuid());

            old.moveTo(heap);
            String loss = refusal(() -> ChurnedService.start(base, 2), "older copy");
            assertEquals(old, HeapImage.of(heap));
            startRank2(base, loss + "/keep").close();
            assertNotEquals(identity, HeapFile.peek(heap).uuid());
            KilledFixture.assertOpensWhole(base);
        }
    }

    /** Each trial zeroes a page of the pools, or sets a word that is in use to another's value or to a wild one. */
    @Test
    void aDamagedHeapIsRefusedUntouchedOrGivesASoundOne() throws Exception {
        int trials = Integer.getInteger("pgas.migration.trials", 20);
        int refused = 0;
        for (int seed = 0; seed < trials; seed++) {
            try (Scratch scratch = Scratch.inSharedMemory()) {
                KilledFixture.unpack(scratch.path());
                Path heap = KilledFixture.heapFile(scratch.path(), 2);
                damage(heap, new SplittableRandom(seed));
                HeapImage damaged = HeapImage.of(heap);
                try {
                    kill(ChurnedService.start(scratch.path(), 2));
                    assertEquals(List.of(), StoredHeapCheck.problems(heap), "seed " + seed);
                } catch (PgasException refusal) {
                    String loss = loss(refusal.getMessage(), "has a damaged heap");
                    assertEquals(damaged, HeapImage.of(heap));
                    assertFalse(Files.exists(heap.resolveSibling("rank-2.heap.new")));
                    if (refused++ == 0) {
                        kill(startRank2(scratch.path(), loss));
                        assertEquals(
                                damaged, HeapImage.of(heap.resolveSibling("rank-2.heap.lost-" + loss.substring(2))));
                    }
                }
            }
        }
        System.out.println(trials + " trials: " + refused + " refused");
        assertTrue(refused >= trials / 5, "only " + refused + " were refused");
    }

    @Test
    @Tag("processes")
    void aLackOfRoomLosesNothingAndSaysHowMuchIsNeeded() throws Exception {
        try (SmallSharedMemory small = new SmallSharedMemory(16)) {
            Path base = small.directory();
            KilledFixture.unpack(base);
            Path heap = KilledFixture.heapFile(base, 1);
            HeapImage old = HeapImage.of(heap);
            small.fill();
            // With no room for the header, for the catalog, and for the last structures.
            for (int kibibytes : new int[] {0, 600, 400}) {
                try (FileChannel filler = FileChannel.open(base.resolve("filler"), StandardOpenOption.WRITE)) {
                    filler.truncate(filler.size() - kibibytes * 1024L);
                }
                String refusal = assertThrows(PgasException.class, () -> ChurnedService.start(base, 1))
                        .getMessage();
                assertTrue(refusal.matches(".*cannot migrate.*The file is unchanged.* about \\d MiB.*"), refusal);
                assertEquals(old, HeapImage.of(heap));
                assertFalse(Files.exists(heap.resolveSibling("rank-1.heap.new")));
            }
            Files.delete(base.resolve("filler"));
            KilledFixture.assertOpensWhole(base);
        }
    }

    private static Pgas startRank2(Path base, String loss) {
        return Pgas.join(ChurnedService.config(base)
                .mode(PgasConfig.Mode.SERVICE)
                .rank(2)
                .acceptLoss(loss)
                .build());
    }

    private static void damage(Path heap, SplittableRandom random) throws IOException {
        List<Map.Entry<Long, ByteBuffer>> pages = List.copyOf(
                HeapImage.of(heap).pages().subMap(POOL_ZONE, 1L << 36).entrySet());
        Map.Entry<Long, ByteBuffer> page = pages.get(random.nextInt(pages.size()));
        LongBuffer words = page.getValue().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        int[] used = IntStream.range(0, words.capacity())
                .filter(index -> words.get(index) != 0)
                .toArray();
        int way = random.nextInt(3);
        for (int changes = 0; changes < 3; changes++) {
            long word =
                    way == 1 ? words.get(used[random.nextInt(used.length)]) : random.nextLong() >> random.nextInt(64);
            words.put(used[random.nextInt(used.length)], word);
        }
        HeapImage.patch(heap, Map.of(page.getKey(), way == 0 ? HeapImage.ZEROS : page.getValue()));
    }
}

package io.pgas.collections.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.collections.memory.Store.Kind;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is removed makes room, whatever stays beside it and whatever wants the room. */
class MemoryComesBackTest {
    private static final long MIB = 1 << 20;

    private final List<LocalCluster> clusters = new ArrayList<>();

    @AfterEach
    void close() {
        clusters.forEach(LocalCluster::close);
    }

    @ParameterizedTest
    @EnumSource
    void aFewSurvivorsInAFullHeapLeaveTheRoomToValuesOfAnotherSize(Kind kind) {
        Pgas pgas = start(6 * MIB);
        Store store = Store.open(kind, pgas, "it");
        long stored = fill(number -> store.add(number, 100));
        store.retain().accept(number -> number % 100 == 0);
        long fitted = fill(number -> store.add(stored + number, 1000));

        assertTrue(fitted * 1000 > 4 * MIB, "only " + fitted + " values fitted");
        assertTrue(reserved(pgas) <= 6 * MIB, reserved(pgas) + " bytes are reserved");
        assertEquals(
                LongStream.range(0, stored + fitted)
                        .filter(number -> number >= stored || number % 100 == 0)
                        .boxed()
                        .toList(),
                store.numbers().get());
        assertNothingLeaked(pgas);
    }

    @Test
    void aHeapWithoutOneFreePageCompactsASlabThatIsTheOnlyOneOfItsSize() {
        Pgas pgas = start(4 * MIB);
        Store sparse = Store.open(Kind.QUEUE, pgas, "sparse");
        Store filler = Store.open(Kind.QUEUE, pgas, "filler");
        LongStream.range(0, 7000).forEach(number -> sparse.add(number, 100));
        sparse.retain().accept(number -> number >= 5000);
        long stored = fill(number -> filler.add(number, 500));
        sparse.retain().accept(number -> number % 100 == 0);

        assertTrue(fill(number -> filler.add(stored + number, 500)) > 300);
        assertEquals(20, sparse.numbers().get().size());
        assertTrue(reserved(pgas) <= 4 * MIB, reserved(pgas) + " bytes are reserved");
    }

    @Test
    void aSegmentGetsTheRoomOfSparseSlabs() {
        Pgas pgas = start(6 * MIB);
        Store store = Store.open(Kind.QUEUE, pgas, "it");
        fill(number -> store.add(number, 500));
        store.retain().accept(number -> number % 100 == 0);
        assertEquals(5 * MIB, pgas.attach(5 * MIB).byteSize());
    }

    @Test
    void sparseSlabsAndUnusedTablesGoBackWithoutAnybodyAsking() {
        Pgas pgas = start(256 * MIB);
        List<Store> stores = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            stores.add(Store.open(kind, pgas, kind.name()));
            LongStream.range(0, 10_000).forEach(number -> stores.getLast().add(number, 500));
        }
        WorkQueue<Long> drained = WorkQueue.open(pgas, "drained", Codec.LONG);
        LongStream.range(0, 100_000).forEach(drained::submit);
        LongStream.range(0, 100_000)
                .forEach(_ -> drained.poll(Duration.ofHours(1)).acknowledge());
        GlobalList<Long> cleared = GlobalList.open(pgas, "cleared", Codec.LONG);
        LongStream.range(0, 150_000).forEach(cleared::add);
        cleared.clear();
        stores.forEach(store -> store.retain().accept(number -> number % 100 == 0));

        // Either table alone would be more than 1 MiB.
        Await.until(() -> reserved(pgas) < MIB, () -> "the heap shrinks: " + Inventory.of((Cluster) pgas, 0));
        stores.forEach(store -> assertEquals(100, store.numbers().get().size()));
        assertNothingLeaked(pgas);
    }

    @Test
    void aQueueThatHasHeldManySizesIsSmallOnceItIsEmpty() {
        Pgas pgas = start(256 * MIB);
        Random random = new Random(1);
        GlobalQueue<byte[]> queue = GlobalQueue.open(pgas, "it", Codec.BYTES);
        for (int count = 0; count < 5000; count++) {
            queue.add(new byte[(int) Math.exp(4 + 7 * random.nextDouble())]);
        }
        assertTrue(reserved(pgas) > 40 * MIB);
        queue.clear();
        assertTrue(reserved(pgas) < 8 * MIB, reserved(pgas) + " bytes are reserved");
    }

    @ParameterizedTest
    @EnumSource
    void removingTheOnlyValueMakesRoomForItsLikeOnAFullHeap(Kind kind) {
        for (int bytes : List.of(100, 5000, 100_000, 1 << 20)) {
            Pgas pgas = start(2 * MIB);
            Store store = Store.open(kind, pgas, "it");
            store.add(1, bytes);
            Store filler = Store.open(Kind.MAP, pgas, "filler");
            fill(number -> filler.add(number, 100));
            assertTrue(reserved(pgas) <= 2 * MIB, reserved(pgas) + " bytes are reserved");
            store.retain().accept(_ -> false);
            store.add(2, bytes);
            assertEquals(List.of(2L), store.numbers().get());
        }
    }

    @Test
    void removingAQueuesLastElementMakesRoomWhileOthersStay() {
        Pgas pgas = start(2 * MIB);
        Store queue = Store.open(Kind.QUEUE, pgas, "it");
        queue.add(1, 100);
        queue.add(2, 1 << 20);
        Store filler = Store.open(Kind.QUEUE, pgas, "filler");
        fill(number -> filler.add(number, 1000));
        queue.retain().accept(number -> number == 1);
        queue.add(3, 1 << 20);
        assertEquals(List.of(1L, 3L), queue.numbers().get());
    }

    /** Each phase overwrites random keys with values of its own size, and so leaves the earlier sizes' slabs ever sparser. */
    @Test
    @Tag("slow")
    void underChurnWithShiftingSizesMemoryStaysNearThatOfAFreshLoad() {
        int keys = 150_000;
        Pgas pgas = start(1024 * MIB);
        GlobalMap<Long, byte[]> map = GlobalMap.open(pgas, "it", Codec.LONG, Codec.BYTES);
        Random random = new Random(1);
        int[] sizes = new int[keys];
        long worstMargin = Long.MAX_VALUE;
        for (int phase = 0; phase < Integer.getInteger("pgas.churn.phases", 4); phase++) {
            int size = List.of(100, 700, 40, 300, 1000, 200, 500, 16).get(phase % 8);
            for (int write = 0; write < 2 * keys; write++) {
                int key = phase == 0 ? write % keys : random.nextInt(keys);
                sizes[key] = size + random.nextInt(size / 4);
                map.set((long) key, new byte[sizes[key]]);
                if (phase > 0 && write % (keys / 2) == keys / 2 - 1) {
                    long reserved = reserved(pgas);
                    worstMargin = Math.min(worstMargin, 3 * freshLoad(sizes) / 2 + 16 * MIB - reserved);
                    assertTrue(
                            worstMargin >= 0, reserved + " bytes are " + -worstMargin + " too many in phase " + phase);
                }
            }
        }
        System.out.println("the least margin was " + worstMargin / MIB + " MiB");
    }

    private static long freshLoad(int[] sizes) {
        try (LocalCluster fresh = LocalCluster.start(1, _ -> {})) {
            GlobalMap<Long, byte[]> map = GlobalMap.open(fresh.rank(0), "it", Codec.LONG, Codec.BYTES);
            for (int key = 0; key < sizes.length; key++) {
                map.set((long) key, new byte[sizes[key]]);
            }
            return reserved(fresh.rank(0));
        }
    }

    private Pgas start(long limit) {
        clusters.add(LocalCluster.start(1, config -> config.heapLimit(limit)));
        return clusters.getLast().rank(0);
    }

    /** Returns how many went in before the heap was full. */
    private static long fill(LongConsumer add) {
        long count = 0;
        try {
            for (; ; count++) {
                add.accept(count);
            }
        } catch (OutOfGlobalMemoryException full) {
            return count;
        }
    }

    private static long reserved(Pgas pgas) {
        return pgas.metrics().getHeapReservedBytes();
    }

    private static void assertNothingLeaked(Pgas pgas) {
        Tally tally = HeapSweep.run(((Cluster) pgas).route(0).heap(), Await.PATIENCE);
        assertTrue(tally.isEmpty(), tally::toString);
    }
}

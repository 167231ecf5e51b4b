package io.pgas.collections.map;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares a map with itself at a tenth of the size. {@code -Dpgas.entries=10000000} gives the documented figures. */
@Tag("processes")
class MapScaleTest {
    private static final int ENTRIES = Integer.getInteger("pgas.entries", 1_000_000);
    private static final List<KeyOp> MEASURED = List.of(KeyOp.GET, KeyOp.PUT, KeyOp.REMOVE, KeyOp.PUT_IF_ABSENT);

    @Test
    void entriesLoadOutsideASmallJavaHeapAndCostTheSameAtTenTimesTheSize() {
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            Child loader = ranks.program(Loading.class, Integer.toString(ENTRIES))
                    .optimized()
                    .jvmOptions("-Xmx128m")
                    .start(0);
            ranks.awaitSuccess(Duration.ofSeconds(170));
            loader.output().forEach(IO::println);
            List<Double> before = MEASURED.stream()
                    .map(op -> Double.parseDouble(loader.awaitLine("accesses per " + op)))
                    .toList();
            loader.awaitLine("entries " + ENTRIES);
            assertTrue(Double.parseDouble(loader.awaitLine("bytes per entry")) <= 160);
            for (int index = 0; index < MEASURED.size(); index++) {
                double after = Double.parseDouble(loader.awaitLine("accesses per " + MEASURED.get(index)));
                // The load swings between 3/8 and 3/4 as the table doubles, and the cost with it.
                assertEquals(before.get(index), after, before.get(index) / 5, MEASURED.get(index)::toString);
            }
        }
    }

    static final class Loading {
        private static final int SAMPLES = 20_000;

        public static void main(String[] arguments) {
            int entries = Integer.parseInt(arguments[0]);
            try (Pgas pgas = Pgas.join()) {
                GlobalMap<Long, byte[]> map = GlobalMap.open(pgas, "large", Codec.LONG, Codec.BYTES);
                Heap heap = ((Cluster) pgas).route(0).heap();
                long next = 0;
                for (int size : new int[] {entries / 10, entries}) {
                    for (; next < size; next++) {
                        map.set(next, valueOf(next));
                    }
                    for (long key = 0; key < size; key++) {
                        assertArrayEquals(valueOf(key), map.get(key));
                    }
                    IO.println("entries " + map.size());
                    IO.println("bytes per entry " + (double) heap.reservedBytes() / size);
                    finishDoubling(map, size);
                    countAccesses(heap, size);
                }
            }
        }

        /** Only insertions link new buckets. The measured ones are not to pay for all of those that a recent doubling added. */
        private static void finishDoubling(GlobalMap<Long, byte[]> map, int size) {
            for (long key = 0; key < size / 4; key++) {
                map.set(key, map.remove(key));
            }
        }

        /** Runs the map's own code on its own heap, through a memory that counts calls. */
        private static void countAccesses(Heap heap, int size) {
            AtomicLong accesses = new AtomicLong();
            Memory counting = (Memory) Proxy.newProxyInstance(
                    Memory.class.getClassLoader(), new Class<?>[] {Memory.class}, (proxy, method, arguments) -> {
                        if (method.isDefault()) {
                            // The guarded view is this one too, and a prefetch is no access.
                            return InvocationHandler.invokeDefault(proxy, method, arguments);
                        }
                        accesses.incrementAndGet();
                        return method.invoke(heap.memory(), arguments);
                    });
            Pools pools = new Pools(counting, heap.poolZone(), PoolGeometry.STANDARD);
            Registration map = new Catalog(pools).list().getFirst();
            Partition partition =
                    new Partition(pools.open(map.token(), MapKind.INSTANCE.poolKind()), BucketGeometry.STANDARD);
            for (KeyOp op : MEASURED) {
                accesses.set(0);
                new Random(1).longs(0, size).distinct().limit(SAMPLES).forEach(key -> {
                    byte[] bytes = Codec.LONG.encode(key);
                    byte[] found =
                            partition.apply(op, KeyHash.of(map.descriptor().id(), bytes), bytes, valueOf(key), NOTHING);
                    assertArrayEquals(op == KeyOp.PUT_IF_ABSENT ? null : valueOf(key), found);
                });
                IO.println("accesses per " + op + " " + accesses.doubleValue() / SAMPLES);
            }
        }

        private static byte[] valueOf(long key) {
            return ByteBuffer.allocate(100).putLong(key).array();
        }
    }
}

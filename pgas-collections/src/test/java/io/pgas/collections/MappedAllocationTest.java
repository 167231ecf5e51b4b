package io.pgas.collections;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.management.ThreadMXBean;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.internal.route.Cluster;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Operations on a mapped shard put nothing on the Java heap but what they return. */
class MappedAllocationTest {
    private static final int CALLS = 100_000;
    private static final byte[] KEY = {1};

    @AutoClose
    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);

    private final Pgas pgas = cluster.rank(0);

    @Test
    void aMap() {
        ByteMap map = new ByteMap((Cluster) pgas, "map", Codec.BYTES, Codec.BYTES);
        byte[] buffer = new byte[Long.BYTES];
        assertAllocatesNothing(() -> {
            map.get(KEY);
            map.add(KEY, 1000);
            map.get(KEY, buffer, 0);
            map.apply(KeyOp.SET, KEY, KEY, NOTHING);
            map.apply(KeyOp.DELETE, KEY, NOTHING, NOTHING);
        });
    }

    @Test
    void aQueue() {
        GlobalQueue<byte[]> empty = GlobalQueue.open(pgas, "empty", Codec.BYTES);
        GlobalQueue<byte[]> growing =
                GlobalQueue.open(pgas, "growing", Codec.of("as is", byte[].class, bytes -> bytes, bytes -> bytes));
        assertAllocatesNothing(() -> {
            var _ = empty.poll();
            growing.add(KEY);
            var _ = growing.size();
        });
    }

    @Test
    void aCounter() {
        GlobalCounter counter = GlobalCounter.open(pgas, "counter");
        assertAllocatesNothing(() -> counter.compareAndSet(counter.addAndGet(1000), 5000));
    }

    private static void assertAllocatesNothing(Runnable calls) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        calls.run();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int call = 0; call < CALLS; call++) {
            calls.run();
        }
        // Rounding down leaves out what happens only now and then, such as linking a call or growing a pool.
        assertEquals(0, (threads.getCurrentThreadAllocatedBytes() - before) / CALLS / Long.BYTES);
    }
}

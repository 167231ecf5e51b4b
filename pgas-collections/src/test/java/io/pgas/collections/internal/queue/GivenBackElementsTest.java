package io.pgas.collections.internal.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GivenBackElementsTest {
    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);
    private final Heap heap = ((Cluster) cluster.rank(0)).route(0).heap();
    private final Pool pool = Pools.of(heap).create(QueueKind.INSTANCE.poolKind());

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void theyComeFirstAndCountAgainstTheCapacity() {
        Fifo queue = new Fifo(pool, heap.events(), 2);
        assertEquals(2, queue.offerAll(encode(3, 5)));
        assertEquals(2, queue.giveBack(encode(1, 3)));
        assertEquals(4, queue.size());
        assertEquals(1, Codec.LONG.decode(queue.peek()));
        assertTrue(new Elements<>(queue, Codec.LONG).remove(4L));
        assertEquals(1, Codec.LONG.decode(queue.poll()));
        assertFalse(queue.offer(Codec.LONG.encode(5L)));
        assertEquals(
                List.of(2L, 3L), queue.drain(9).stream().map(Codec.LONG::decode).toList());
        assertEquals(2, queue.offerAll(encode(5, 9)));
    }

    @Test
    void walksAndTracesCoverBothChains() {
        Fifo queue = new Fifo(pool, heap.events(), Fifo.UNBOUNDED);
        queue.offerAll(encode(1500, 3000));
        queue.giveBack(encode(0, 1500));
        Elements<Long> elements = new Elements<>(queue, Codec.LONG);
        assertEquals(LongStream.range(0, 3000).boxed().toList(), elements.copy());
        Set<Long> reached = new HashSet<>();
        try (Guard guard = pool.enter()) {
            queue.trace(guard, reached::add);
        }
        assertEquals(3000, reached.size());

        for (var each = elements.iterator(); each.hasNext(); ) {
            if (each.next() % 2 == 0) {
                each.remove();
            }
        }
        assertEquals(LongStream.range(0, 1500).map(half -> 2 * half + 1).boxed().toList(), elements.copy());
        elements.clear();
        assertEquals(0, queue.size());
        assertNull(queue.poll());
    }

    private static List<byte[]> encode(long from, long to) {
        return LongStream.range(from, to).mapToObj(Codec.LONG::encode).toList();
    }
}

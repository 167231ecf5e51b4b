package io.pgas.collections.internal.chain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MalformedRequestsTest {
    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);
    private final Heap heap = ((Cluster) cluster.rank(0)).route(0).heap();

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void theQueuesServiceAnswersGarbageOrRefusesIt() {
        assertAnswersOrRefuses(
                QueueKind.INSTANCE.create(heap), QueueKind.INSTANCE, ListKind.INSTANCE, request -> request.putInt(5));
    }

    @Test
    void theListsServiceAnswersGarbageOrRefusesIt() {
        assertAnswersOrRefuses(
                ListKind.INSTANCE.create(heap), ListKind.INSTANCE, QueueKind.INSTANCE, request -> request.putInt(0));
    }

    @Test
    void aScanFromAMadeUpAddressStartsAtTheHead() {
        var queue = new Fifo(Pools.of(heap).create(QueueKind.INSTANCE.poolKind()), heap.events(), 5);
        queue.offer(new byte[1]);
        queue.offer(new byte[2]);
        long real = queue.run(Scan.fetch(Place.START, 0, 1)).anchor();
        for (long address : new long[] {-16, 8, real + 8, real + 32, real + (1 << 19), real + (1L << 34), 1L << 60}) {
            assertEquals(2, queue.run(Scan.fetch(new Place(address, 1), 0, 9)).matches());
        }
    }

    private void assertAnswersOrRefuses(Handler service, Kind kind, Kind other, UnaryOperator<ByteBuffer> header) {
        long foreign = Pools.of(heap).create(other.poolKind()).token();
        assertThrows(
                IllegalArgumentException.class,
                () -> service.serve(Wire.allocate(64).putLong(0, foreign)));
        long token = Pools.of(heap).create(kind.poolKind()).token();
        var random = new Random(4);
        int refused = 0;
        int rounds = 20_000;
        for (int round = 0; round < rounds; round++) {
            ByteBuffer request = header.apply(Wire.allocate(96).putLong(token)).put((byte) random.nextInt(12));
            for (int left = random.nextInt(70); left > 0; left--) {
                request.put((byte) (random.nextInt(6) == 0 ? random.nextInt() : 0));
            }
            try {
                service.serve(request.flip());
            } catch (IllegalArgumentException expected) {
                refused++;
            }
        }
        assertTrue(refused > 0 && refused < rounds, "refused " + refused);
    }
}

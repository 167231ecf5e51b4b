package io.pgas.collections.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two threads fill and drain a structure in a real heap, while two more move all its blocks again and again, and one sweeps. */
class MovingUnderLoadTest {
    private static final int ROUNDS = Integer.getInteger("pgas.moving.rounds", 6);
    private static final int BATCH = 1500;

    private record Handle(LongConsumer add, Supplier<Long> take) {}

    @ParameterizedTest
    @EnumSource(names = {"QUEUE", "LIST", "WORK_QUEUE"})
    void everyItemComesOutOnceAndNoBlockIsLostOrTakenForLeaked(Store.Kind kind) {
        try (LocalCluster cluster = LocalCluster.start(1, _ -> {})) {
            Heap heap = ((Cluster) cluster.rank(0)).route(0).heap();
            Handle handle = open(kind, cluster.rank(0));
            AtomicLong sum = new AtomicLong();
            AtomicLong taken = new AtomicLong();
            CompletableFuture<?> users = inThreads(2, user -> {
                for (long round = 0; round < ROUNDS; round++) {
                    for (long item = 0; item < BATCH; item++) {
                        handle.add.accept((2 * round + user) * BATCH + item);
                    }
                    for (Long item; (item = handle.take.get()) != null; taken.incrementAndGet()) {
                        sum.addAndGet(item);
                    }
                }
            });
            CompletableFuture<?> others = inThreads(3, index -> {
                do {
                    if (index == 0) {
                        assertNothingLeaked(heap);
                    } else {
                        moveAll(heap);
                    }
                } while (!users.isDone());
            });
            Threads.finish(users);
            Threads.finish(others);

            long items = 2L * ROUNDS * BATCH;
            assertEquals(items, taken.get());
            assertEquals(items * (items - 1) / 2, sum.get());
            assertNothingLeaked(heap);
        }
    }

    private static Handle open(Store.Kind kind, Pgas pgas) {
        if (kind == Store.Kind.QUEUE) {
            GlobalQueue<Long> queue = GlobalQueue.open(pgas, "it", Codec.LONG);
            return new Handle(queue::add, queue::poll);
        }
        if (kind == Store.Kind.LIST) {
            GlobalList<Long> list = GlobalList.open(pgas, "it", Codec.LONG);
            return new Handle(list::add, () -> {
                for (Iterator<Long> items = list.iterator(); items.hasNext(); items = list.iterator()) {
                    Long first = items.next();
                    if (list.remove(first)) {
                        return first;
                    }
                }
                return null;
            });
        }
        WorkQueue<Long> jobs = WorkQueue.open(pgas, "it", Codec.LONG);
        return new Handle(jobs::submit, () -> {
            for (WorkQueue.Claim<Long> claim; (claim = jobs.poll(Duration.ofHours(1))) != null; ) {
                if (claim.attempt() > 1) {
                    assertTrue(claim.acknowledge());
                    return claim.job();
                }
                assertTrue(claim.release());
            }
            return null;
        });
    }

    private static void moveAll(Heap heap) {
        Pools pools = Pools.of(heap);
        Registration only = new Catalog(pools).list().getFirst();
        Kind kind = only.descriptor().kind();
        Pool pool = pools.open(only.token(), kind.poolKind());
        pools.compact(pool, kind.relocator(pool, heap));
    }

    private static void assertNothingLeaked(Heap heap) {
        Tally tally = HeapSweep.run(heap, Await.PATIENCE);
        assertTrue(tally.isEmpty(), tally::toString);
    }

    private static CompletableFuture<?> inThreads(int count, IntConsumer body) {
        return Threads.start(() -> Threads.runAll(Thread.ofPlatform(), count, body));
    }
}

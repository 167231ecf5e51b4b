package io.pgas.stress.waiting;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.collections.internal.queue.QueueOperations;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.collections.internal.shard.Waiters;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Running;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an element costs when many wait, and that it reaches one of them whatever becomes of the others. */
@Tag("processes")
class ManyWaitersTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final int ELEMENTS = 50;

    @ParameterizedTest
    @ValueSource(ints = {1, 300})
    void anElementOrAJobTakesAFewRequestsHoweverManyThreadsAndHandlesWait(int handles) throws Exception {
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.AERON)) {
            Pgas caller = cluster.rank(0);
            Supplier<GlobalQueue<Long>> queue = () ->
                    GlobalQueue.builder(caller, "queue", Codec.LONG).home(1).open();
            List<GlobalQueue<Long>> queues =
                    Stream.generate(queue).limit(handles).toList();
            assertCheap(
                    caller.metrics()::getRequestsSent,
                    300,
                    index -> queues.get(index % handles).take(),
                    GlobalQueue.open(cluster.rank(1), "queue", Codec.LONG)::add);

            List<WorkQueue<Long>> work = Stream.generate(() -> WorkQueue.open(caller, "jobs", Codec.LONG))
                    .limit(handles)
                    .toList();
            assertCheap(
                    caller.metrics()::getRequestsSent,
                    300,
                    index -> work.get(index % handles).take(HOUR),
                    WorkQueue.open(cluster.rank(1), "jobs", Codec.LONG)::submit);
        }
    }

    /** Each rank maps the heap by itself, as a process does. */
    @Test
    void anElementTakesAFewAttemptsHoweverManyRanksWaitOnAMappedQueue() throws Exception {
        int size = 24;
        try (LocalCluster cluster = LocalCluster.start(size, RouteKind.MAPPED)) {
            GlobalQueue<Long> queue = GlobalQueue.builder(cluster.rank(0), "queue", Codec.LONG)
                    .home(0)
                    .open();
            LongAdder attempts = new LongAdder();
            assertCheap(attempts::sum, size, rank -> takeCounting((Cluster) cluster.rank(rank), attempts), queue::add);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void waitersThatTimeOutOrAreInterruptedLoseAndRepeatNothing(RouteKind route) throws Exception {
        int elements = 2000;
        try (LocalCluster cluster = LocalCluster.start(3, route)) {
            List<GlobalQueue<Long>> handles = IntStream.range(0, 3)
                    .mapToObj(rank -> GlobalQueue.builder(cluster.rank(rank), "queue", Codec.LONG)
                            .home(0)
                            .capacity(2)
                            .open())
                    .toList();
            Queue<Long> received = new ConcurrentLinkedQueue<>();
            List<Running<?>> takers = new ArrayList<>();
            for (int index = 0; index < 12; index++) {
                GlobalQueue<Long> handle = handles.get(index % 3);
                long micros = index < 3 ? Long.MAX_VALUE : 300L * index;
                takers.add(Running.start(index % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform(), () -> {
                    while (received.size() < elements) {
                        try {
                            Stream.ofNullable(handle.poll(micros, MICROSECONDS)).forEach(received::add);
                        } catch (InterruptedException intended) {
                            // It has taken nothing.
                        }
                    }
                    return 0;
                }));
            }
            for (long element = 0; element < elements; element++) {
                handles.get(1).put(element);
                takers.get((int) (element % takers.size())).thread().interrupt();
            }
            Await.until(() -> received.size() >= elements, () -> "all have come, not " + received.size());
            for (Running<?> taker : takers) {
                taker.thread().interrupt();
                taker.result();
            }
            assertEquals(
                    LongStream.range(0, elements).boxed().toList(),
                    received.stream().sorted().toList());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void aWakeUpThatGoesToAKilledOrStoppedProcessReachesAnother(boolean mapped) throws Exception {
        try (Ranks ranks = new Ranks(1, mapped ? Layout.SHM : Layout.AERON).env("PGAS_MODE", "service")) {
            if (!mapped) {
                ranks.env("PGAS_SEEDS", "127.0.0.1:" + Ports.free());
            }
            Child holder = ranks.program(Producer.class).start(0);
            holder.awaitLine("ready");
            List<Child> takers = IntStream.range(0, 3)
                    .mapToObj(index -> ranks.program(Taker.class).startClient("taker " + index))
                    .toList();
            takers.forEach(taker -> taker.awaitLine("waiting"));
            takers.get(0).kill();
            takers.get(1).pause();
            takers.get(2).send("take");
            for (int element = 0; element < 10; element++) {
                holder.send(Integer.toString(element));
                assertEquals(Integer.toString(element), takers.get(2).awaitLine("took"));
            }
        }
    }

    private interface Take {
        Object by(int waiter) throws InterruptedException;
    }

    private static void assertCheap(LongSupplier cost, int waiters, Take take, LongConsumer add)
            throws InterruptedException {
        Semaphore taken = new Semaphore(0);
        List<Running<?>> threads = new ArrayList<>();
        for (int index = 0; index < waiters; index++) {
            int waiter = index;
            threads.add(Running.start(Thread.ofVirtual(), () -> {
                        while (true) {
                            assertNotNull(take.by(waiter));
                            taken.release();
                        }
                    })
                    .parked());
        }
        long before = cost.getAsLong();
        for (long element = 0; element < ELEMENTS; element++) {
            add.accept(element);
            taken.acquire();
            Await.until(
                    () -> threads.stream().allMatch(each -> LockSupport.getBlocker(each.thread()) instanceof Waiters),
                    () -> "all wait again");
        }
        long each = (cost.getAsLong() - before) / ELEMENTS;
        threads.forEach(thread -> assertInstanceOf(InterruptedException.class, thread.interrupt()));
        assertTrue(each <= 15, "an element cost " + each + " with " + waiters + " waiters");
    }

    /** Counts only the attempts of a thread that has been woken, since those before it sleeps are a spin of a fixed length. */
    private static byte[] takeCounting(Cluster rank, LongAdder attempts) throws InterruptedException {
        Structure structure =
                Structure.open(rank, "queue", QueueKind.INSTANCE, List.of(Codec.LONG), Placement.on(0), Fifo.UNBOUNDED);
        OperationTable<Fifo> table =
                QueueKind.INSTANCE.newTable((pool, heap, capacity) -> new Fifo(pool, heap.events(), capacity));
        var poll = table.add(Form.NONE, Form.BYTES, (fifo, _) -> fifo.poll());
        Shard<Fifo> shard = structure.shard(table, 0);
        AtomicBoolean hasSlept = new AtomicBoolean();
        Waiters<Fifo> waiters = new Waiters<>(List.of(shard), table.addCondition(fifo -> {
            hasSlept.set(true);
            return QueueOperations.HAS_ELEMENT.watch().apply(fifo);
        }));
        return waiters.await(Long.MAX_VALUE, _ -> {
            if (hasSlept.get()) {
                attempts.increment();
                // A slow taker leaves the element there for any other that is woken to see.
                LockSupport.parkNanos(10_000_000);
            }
            return shard.run(poll, None.NONE);
        });
    }

    static final class Producer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalQueue<String> queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
                IO.println("ready");
                for (String line = IO.readln(); line != null; line = IO.readln()) {
                    queue.add(line);
                }
            }
        }
    }

    static final class Taker {
        static void main() throws InterruptedException {
            try (Pgas pgas = Pgas.join()) {
                GlobalQueue<String> queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
                // The subscription outlasts this wait. Since no poll is in flight afterwards, a stopped taker holds no
                // element.
                assertNull(queue.poll(1, TimeUnit.SECONDS));
                IO.println("waiting");
                if (IO.readln() != null) {
                    while (true) {
                        IO.println("took " + queue.take());
                    }
                }
            }
        }
    }
}

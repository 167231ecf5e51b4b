package io.pgas.collections.sequences;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.GuavaSuites;
import io.pgas.collections.UndeliveredElementsException;
import io.pgas.testing.Await;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a queue does on any route. */
abstract class QueueContract extends TwoRanks {
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    private final List<GlobalQueue<?>> opened = new ArrayList<>();

    QueueContract(RouteKind route) {
        super(route);
    }

    @AfterEach
    void destroyOpened() {
        opened.forEach(GlobalQueue::destroy);
        opened.clear();
    }

    @TestFactory
    DynamicNode passesGuavasQueueSuite() {
        return GuavaSuites.asDynamic(QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
                    @Override
                    protected Queue<String> create(String[] elements) {
                        GlobalQueue<String> queue = open(Codec.STRING, 100);
                        queue.addAll(Arrays.asList(elements));
                        return queue;
                    }
                })
                .named("GlobalQueue")
                .withFeatures(
                        CollectionFeature.GENERAL_PURPOSE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionFeature.ALLOWS_NULL_QUERIES,
                        CollectionSize.ANY)
                .withTearDown(this::destroyOpened)
                .createTestSuite());
    }

    @Test
    void singleOperationsTakeOneTripOverAeronAndNoneWhenMapped() {
        GlobalQueue<Long> queue = open(Codec.LONG, 1);
        assertEquals(trips(1), requestsDuring(() -> assertTrue(queue.offer(1L))));
        assertEquals(trips(1), requestsDuring(() -> assertFalse(queue.offer(2L))));
        assertEquals(trips(1), requestsDuring(() -> assertEquals(1, queue.peek())));
        assertEquals(trips(1), requestsDuring(() -> assertEquals(1, queue.size())));
        assertEquals(trips(1), requestsDuring(() -> assertEquals(1, queue.poll())));
        assertEquals(trips(1), requestsDuring(() -> assertNull(queue.poll())));
    }

    @Test
    void bulkOperationsGoInBatches() {
        GlobalQueue<Long> queue = open(Codec.LONG, UNBOUNDED);
        List<Long> items = range(5_000);
        List<Long> drained = new ArrayList<>();
        assertEquals(trips(5), requestsDuring(() -> queue.addAll(items)));
        assertEquals(
                trips(8),
                requestsDuring(() -> assertEquals(items, queue.stream().toList())));
        assertEquals(trips(5), requestsDuring(() -> assertTrue(queue.contains(4_999L))));
        assertEquals(trips(1), requestsDuring(() -> assertEquals(10, queue.drainTo(drained, 10))));
        assertEquals(trips(6), requestsDuring(() -> assertEquals(4_990, queue.drainTo(drained))));
        assertEquals(items, drained);
        assertEquals(0, queue.drainTo(drained, -1));
        assertThrows(IllegalArgumentException.class, () -> queue.drainTo(queue));
    }

    @Test
    void drainingIntoAQueueThatFillsUpLeavesTheRestInOrder() {
        GlobalQueue<Long> queue = open(Codec.LONG, 2000);
        queue.addAll(range(2000));
        var target = new ArrayBlockingQueue<Long>(10);

        String full = assertThrows(IllegalStateException.class, () -> queue.drainTo(target))
                .getMessage();

        assertTrue(full.contains("after 10 elements"), full);
        assertEquals(range(10), List.copyOf(target));
        assertEquals(range(2000).subList(10, 2000), queue.stream().toList());
    }

    @Test
    void anElementThatTheTargetRefusesGoesBackEvenIfItsRoomWasTaken() {
        GlobalQueue<Long> queue = open(Codec.LONG, 4);
        queue.addAll(range(4));
        List<Long> taken = new ArrayList<>();
        var choosy = new AbstractList<Long>() {
            @Override
            public boolean add(Long element) {
                queue.add(element + 10);
                if (element == 1) {
                    throw new IllegalArgumentException("refused");
                }
                return taken.add(element);
            }

            @Override
            public Long get(int index) {
                return taken.get(index);
            }

            @Override
            public int size() {
                return taken.size();
            }
        };

        assertThrows(IllegalArgumentException.class, () -> queue.drainTo(choosy));

        assertEquals(List.of(0L), taken);
        assertEquals(List.of(1L, 2L, 3L, 10L, 11L), queue.stream().toList());
        assertEquals(0, queue.remainingCapacity());
    }

    @Test
    void anUndecodableElementLeavesWithTheExceptionAndHoldsUpNoOther() {
        Codec<Long> codec = Codec.of("fragile", Long.class, Codec.LONG::encode, bytes -> {
            long element = Codec.LONG.decode(bytes);
            if (element <= 3 && element != 2) {
                throw new ArithmeticException("unreadable");
            }
            return element;
        });
        GlobalQueue<Long> queue = open(codec, 100);
        queue.addAll(range(100));
        List<Long> drained = new ArrayList<>();

        assertEquals(List.of(0L), undelivered(queue::poll));
        assertEquals(List.of(1L), undelivered(queue::take));
        assertEquals(List.of(3L), undelivered(() -> queue.drainTo(drained)));
        assertEquals(List.of(2L), drained);
        assertEquals(96, queue.drainTo(drained));
        assertEquals(range(100).subList(4, 100), drained.subList(1, 97));
    }

    @Test
    void theCapacityIsExactAfterRemovalsFromAnywhere() {
        GlobalQueue<Long> queue = open(Codec.LONG, 4);
        String full = assertThrows(IllegalStateException.class, () -> queue.addAll(range(6)))
                .getMessage();
        assertTrue(full.contains("first 4 of 6"), full);
        for (long victim : new long[] {2, 12, 0}) {
            assertEquals(0, queue.remainingCapacity());
            assertTrue(queue.remove(victim));
            assertEquals(1, queue.remainingCapacity());
            assertTrue(queue.offer(victim + 10));
            assertFalse(queue.offer(-1L));
        }
        assertEquals(List.of(1L, 3L, 22L, 10L), List.copyOf(queue));
    }

    @Test
    void anIteratorCarriesOnWhenItsPlaceIsRemovedAndReused() {
        GlobalQueue<Long> queue = open(Codec.LONG, UNBOUNDED);
        queue.addAll(range(1_000));
        Iterator<Long> iterator = queue.iterator();
        List<Long> seen = new ArrayList<>();
        while (seen.size() < 16) {
            seen.add(iterator.next());
        }
        queue.removeIf(item -> item >= 10 && item < 500);
        queue.addAll(LongStream.range(1_000, 1_600).boxed().toList());
        iterator.forEachRemaining(seen::add);
        assertEquals(
                LongStream.range(0, 1_600)
                        .filter(item -> item < 16 || item >= 500)
                        .boxed()
                        .toList(),
                seen);
    }

    @ParameterizedTest(name = "virtual: {0}")
    @ValueSource(booleans = {false, true})
    void waitsEndWithAnElementRoomAnInterruptOrDestruction(boolean virtual) throws Exception {
        GlobalQueue<Long> queue = open(Codec.LONG, 1);
        Waiter<Long> taker = Waiter.asleepIn(virtual, queue::take);
        queue.add(1L);
        assertEquals(1, taker.result.get());

        Waiter<Long> interrupted = Waiter.asleepIn(virtual, queue::take);
        interrupted.thread.interrupt();
        assertInstanceOf(InterruptedException.class, interrupted.failure());

        queue.add(2L);
        Waiter<Boolean> putter = Waiter.asleepIn(virtual, () -> queue.offer(3L, Long.MAX_VALUE, MILLISECONDS));
        assertTrue(queue.remove(2L));
        assertTrue(putter.result.get());
        assertEquals(3, queue.poll());

        Waiter<Long> abandoned = Waiter.asleepIn(virtual, queue::take);
        queue.destroy();
        assertInstanceOf(IllegalStateException.class, abandoned.failure());
    }

    @Test
    void timedWaitsGiveUpNoSoonerThanAskedAndAnInterruptTakesNothing() throws InterruptedException {
        GlobalQueue<Long> queue = open(Codec.LONG, 1);
        long start = System.nanoTime();
        assertNull(queue.poll(20, MILLISECONDS));
        assertNull(queue.poll(Long.MIN_VALUE, MILLISECONDS));
        queue.put(1L);
        assertFalse(queue.offer(2L, 20, MILLISECONDS));
        assertTrue(System.nanoTime() - start >= MILLISECONDS.toNanos(40));
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, queue::take);
        assertEquals(1, queue.poll(0, MILLISECONDS));
    }

    @Test
    void elementsUpToTheLimitPassAndOthersChangeNothing() {
        GlobalQueue<byte[]> queue = open(Codec.BYTES, UNBOUNDED);
        byte[] largest = new byte[16 << 20];
        Arrays.fill(largest, (byte) 7);
        queue.addAll(List.of(new byte[0], largest));
        assertThrows(
                IllegalArgumentException.class, () -> queue.addAll(List.of(new byte[1], new byte[largest.length + 1])));
        assertThrows(NullPointerException.class, () -> queue.addAll(Arrays.asList(new byte[1], null)));
        assertFalse(queue.contains((Object) "another type"));
        assertArrayEquals(new byte[0], queue.poll());
        assertArrayEquals(largest, queue.poll());
        assertNull(queue.poll());
    }

    @Test
    void onAFullHeapAddsThrowWhileRemovalsWorkAndDestroyingFreesItAll() {
        open(Codec.BYTES, 1).destroy();
        long before = reservedBytes(home);
        GlobalQueue<byte[]> queue = open(Codec.BYTES, UNBOUNDED);
        byte[] filler = new byte[1 << 20];
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            while (queue.offer(filler)) {
                filler[0]++;
            }
        });
        assertEquals(filler[0], queue.size());
        filler[0] = 5;
        assertTrue(queue.remove(filler));
        assertEquals(0, queue.remove()[0]);
        assertTrue(queue.offer(filler));
        queue.destroy();
        assertTrue(reservedBytes(home) - before < 64 << 10);
    }

    @Test
    void aNameKeepsItsKindCodecAndSettings() {
        String name = freshName();
        GlobalQueue<Long> queue =
                GlobalQueue.builder(home, name, Codec.LONG).capacity(3).home(1).open();
        opened.add(queue);
        queue.add(7L);
        GlobalQueue<Long> again = GlobalQueue.open(caller, name, Codec.LONG);
        assertEquals(List.of(3, 1, 7L), List.of(again.capacity(), again.home(), again.element()));
        assertRefused(
                () -> GlobalQueue.builder(caller, name, Codec.LONG).capacity(4).open(), "capacity 3", "4");
        assertRefused(
                () -> GlobalQueue.builder(caller, name, Codec.LONG).home(0).open(), "home 1", "0");
        assertRefused(() -> GlobalQueue.builder(caller, name, Codec.LONG).home(2), "0 to 1", "2");
        assertRefused(() -> GlobalQueue.builder(caller, name, Codec.LONG).capacity(0), "at least 1", "0");
        assertRefused(() -> GlobalQueue.open(caller, name, Codec.STRING), "long", "string");
        assertRefused(() -> GlobalList.open(caller, name, Codec.LONG), "queue", "list");
    }

    private <E> GlobalQueue<E> open(Codec<E> codec, int capacity) {
        GlobalQueue<E> queue = GlobalQueue.builder(caller, freshName(), codec)
                .capacity(capacity)
                .open();
        opened.add(queue);
        return queue;
    }

    private static void assertRefused(Runnable action, String one, String other) {
        String message =
                assertThrows(IllegalArgumentException.class, action::run).getMessage();
        assertTrue(message.contains(one) && message.contains(other), message);
    }

    private static List<Long> undelivered(Executable call) {
        Throwable carrier = assertThrows(ArithmeticException.class, call).getSuppressed()[0];
        return ((UndeliveredElementsException) carrier)
                .encodings().stream().map(Codec.LONG::decode).toList();
    }

    private static List<Long> range(int end) {
        return LongStream.range(0, end).boxed().toList();
    }

    private record Waiter<T>(Thread thread, FutureTask<T> result) {
        static <T> Waiter<T> asleepIn(boolean virtual, Callable<T> wait) {
            FutureTask<T> result = new FutureTask<>(wait);
            Thread thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(result);
            Await.until(
                    () -> Arrays.stream(thread.getStackTrace())
                            .anyMatch(frame -> frame.getClassName().endsWith(".Waiters")
                                    && frame.getMethodName().equals("sleep")),
                    () -> "the waiter sleeps");
            return new Waiter<>(thread, result);
        }

        Throwable failure() {
            return assertThrows(ExecutionException.class, result::get).getCause();
        }
    }
}

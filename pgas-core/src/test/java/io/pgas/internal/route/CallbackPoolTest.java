package io.pgas.internal.route;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CallbackPoolTest {
    private final CallbackPool pool = new CallbackPool("callback");

    @Test
    void tasksThatBlockHoldUpNoOtherAndTakeABoundedNumberOfPlatformThreads() throws InterruptedException {
        int tasks = 4 * CallbackPool.MOST_PLATFORM_WORKERS;
        CompletableFuture<Integer> gate = new CompletableFuture<>();
        CountDownLatch started = new CountDownLatch(tasks);
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        for (int task = 0; task < tasks; task++) {
            pool.execute(() -> {
                threads.add(Thread.currentThread());
                started.countDown();
                gate.join();
            });
        }
        started.await();
        gate.complete(0);
        assertEquals(
                CallbackPool.MOST_PLATFORM_WORKERS,
                threads.stream().filter(thread -> !thread.isVirtual()).count());
    }

    @Test
    void aTaskThatArrivesAsTheWorkerLeavesIsRun() throws InterruptedException {
        Semaphore ran = new Semaphore(0);
        for (int round = 0; round < 5000; round++) {
            pool.execute(ran::release);
            ran.acquire();
        }
        assertEquals(0, ran.availablePermits());
    }

    @Test
    void tasksThatWaitForEachOtherAllRunWhenTheSystemRefusesMoreThreads() throws InterruptedException {
        AtomicInteger made = new AtomicInteger();
        CallbackPool limited = new CallbackPool(task -> {
            if (made.incrementAndGet() > 2) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return Thread.ofPlatform().daemon().unstarted(task);
        });
        CountDownLatch running = new CountDownLatch(2);
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        for (int task = 0; task < 2; task++) {
            limited.execute(() -> {
                running.countDown();
                released.join();
            });
        }
        assertTrue(running.await(20, TimeUnit.SECONDS));
        released.complete(true);
    }
}

package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BriefLockTest {
    private static final int THREADS = 6;
    private static final int TURNS = 50_000;

    private final BriefLock lock = new BriefLock();
    private final Phaser start = new Phaser(THREADS);
    private int count;

    @Test
    void platformAndVirtualThreadsTakeTurns() throws InterruptedException {
        List<Thread> threads = IntStream.range(0, THREADS)
                .mapToObj(index -> (index % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual())
                        .start(this::countUnderTheLock))
                .toList();
        for (Thread thread : threads) {
            thread.join();
        }
        assertEquals(THREADS * TURNS, count);
    }

    @Test
    void anInterruptedThreadSleepsUntilItsTurnAndKeepsItsInterrupt() throws InterruptedException {
        AtomicBoolean keptInterrupt = new AtomicBoolean();
        lock.lock();
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            Thread.currentThread().interrupt();
            lock.lock();
            keptInterrupt.set(Thread.interrupted());
        });
        while (waiter.isAlive() && waiter.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        assertTrue(waiter.isAlive(), "it did not wait");
        lock.unlock();
        waiter.join();
        assertTrue(keptInterrupt.get());
    }

    @Test
    void aThreadThatComesStraightBackLetsOneThatHasWaitedLongGoFirst() throws InterruptedException {
        lock.lock();
        Thread waiter = Thread.ofPlatform().daemon().start(() -> {
            lock.lock();
            count++;
            lock.unlock();
        });
        // The waiter takes one interrupt before each sleep, which lets us count them.
        for (int sleep = 0; sleep < 20; sleep++) {
            waiter.interrupt();
            while (waiter.isInterrupted() || waiter.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
        }
        lock.unlock();
        lock.lock();
        int servedMeanwhile = count;
        lock.unlock();
        waiter.join();
        assertEquals(1, servedMeanwhile);
    }

    private void countUnderTheLock() {
        start.arriveAndAwaitAdvance();
        for (int turn = 0; turn < TURNS; turn++) {
            lock.lock();
            int seen = count;
            // Holding it for long now and then sends the others from spinning to sleeping.
            if (turn % 10_000 == 0) {
                LockSupport.parkNanos(100_000);
            }
            pause(2);
            count = seen + 1;
            lock.unlock();
            // Threads race for the lock only if it is often free.
            pause(turn % 16);
        }
    }

    private static void pause(int spins) {
        for (int spin = 0; spin < spins; spin++) {
            Thread.onSpinWait();
        }
    }
}

package io.pgas.internal.route;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PendingTest {
    private final CompletableFuture<Integer> gate = new CompletableFuture<>();
    private final Answer future = new Answer();

    @AfterEach
    void open() {
        gate.complete(0);
    }

    @Test
    void aTimedGetRunsNoDependentAction() throws Exception {
        CompletableFuture<Thread> actor = new CompletableFuture<>();
        var _ = future.thenRun(() -> actor.complete(Thread.currentThread()));
        future.recorded = true;

        assertEquals(7, future.get(1, HOURS));
        assertNotSame(Thread.currentThread(), actor.get());
    }

    @Test
    void aWaiterIsNotHeldUpByAnActionThatWasAddedAfterIt() throws Exception {
        FutureTask<Integer> waiter = parkedInGet();
        var _ = future.thenRun(gate::join);
        future.recorded = true;

        assertFalse(future.publish());
        assertEquals(7, waiter.get());
    }

    @Test
    void aWaitEndsByItsTimeoutAnInterruptOrAnotherThreadsCompletion() throws Exception {
        assertThrows(TimeoutException.class, () -> future.get(1, MILLISECONDS));
        assertThrows(TimeoutException.class, () -> future.get(Long.MIN_VALUE, MILLISECONDS));
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, future::get);
        FutureTask<Integer> waiter = parkedInGet();
        assertTrue(future.complete(3));
        assertEquals(3, waiter.get());
    }

    private FutureTask<Integer> parkedInGet() throws InterruptedException {
        FutureTask<Integer> waiter = new FutureTask<>(() -> future.get(1, HOURS));
        Thread thread = Thread.ofPlatform().daemon().start(waiter);
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            Thread.sleep(1);
        }
        return waiter;
    }

    private static final class Answer extends Pending<Integer> {
        volatile boolean recorded;

        Answer() {
            super(new CallbackPool("callback"));
        }

        @Override
        protected boolean hasOutcome() {
            return recorded;
        }

        @Override
        protected void completeWithOutcome() {
            complete(7);
        }

        @Override
        protected void drive() {}
    }
}

package io.pgas.collections.internal.shard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;

import io.pgas.testing.AnsweringRoute;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class FutureResultTest {
    @Test
    void aJoinLeavesDependentActionsToAnotherThread() {
        // Waiting for the other thread keeps the JDK's own join from helping with the actions.
        Executor callbacks = task ->
                CompletableFuture.runAsync(task, Thread::startVirtualThread).join();
        AnsweringRoute route = new AnsweringRoute(call -> call.succeeded(ByteBuffer.allocate(3)));
        FutureResult<Integer> future = new FutureResult<>(route, callbacks, bytes -> bytes.length);
        route.post(0, ByteBuffer.allocate(0), future);
        CompletableFuture<Thread> actor = future.thenApply(_ -> Thread.currentThread());

        assertEquals(3, future.join());
        assertNotSame(Thread.currentThread(), actor.join());
    }
}

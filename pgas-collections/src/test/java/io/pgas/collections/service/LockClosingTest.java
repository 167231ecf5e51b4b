package io.pgas.collections.service;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.collections.internal.lock.LockPeek;
import io.pgas.collections.internal.lock.OpenLocks;
import io.pgas.collections.internal.lock.ProcessLock;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import io.pgas.testing.Await;
import io.pgas.testing.Running;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A lock's threads that are caught at the worst moment by the closing of their {@link Pgas}. */
class LockClosingTest {
    @AutoClose
    private final InProcessService service = new InProcessService(1, RouteKind.AERON);

    private final Pgas home = service.rank(0);
    private final Pgas client = service.client();
    private final GlobalLock rival = GlobalLock.open(home, "it", Duration.ofMinutes(10));

    @Test
    void aPlaceInTheLineIsGivenUpThoughItsWaiterHasNotYetHeardOfIt() throws Exception {
        CompletableFuture<Void> held = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        Cluster real = (Cluster) client;
        Route late = afterEachCall(Route.class, real.route(0), (method, result) -> {
            if (method.equals("call") && LockPeek.waiters(home, "it") == 1 && held.complete(null)) {
                resumed.join();
            }
            return result;
        });
        ProcessLock lock = LockPeek.open(
                client,
                afterEachCall(Cluster.class, real, (_, result) -> result instanceof Route ? late : result),
                "it");
        rival.lock();
        Running<Boolean> waiter = Running.start(() -> lock.tryLock(SECONDS.toNanos(60)));
        held.get(60, SECONDS);

        Running<Object> closing = Running.start(Executors.callable(client::close));
        Await.until(() -> closing.task().isDone() || isAnyThreadIn("bidAfterAttempt"), () -> "close waits or ends");
        resumed.complete(null);
        closing.result();

        assertInstanceOf(IllegalStateException.class, waiter.failure());
        assertEquals(0, LockPeek.waiters(home, "it"));
    }

    @Test
    void theLockIsReleasedThoughItsOwnersUnlockWasRefused() throws Exception {
        GlobalLock lock = GlobalLock.open(client, "it");
        lock.lock();
        Running<Object> closing;
        // This stops the closing after it has begun to refuse calls, and before it gets to the locks.
        synchronized (OpenLocks.of((Attachments.Owner) client)) {
            closing = Running.start(Executors.callable(client::close));
            Await.until(() -> isAnyThreadIn("onClosing"), () -> "close has begun");
            assertThrows(LockLostException.class, lock::unlock);
        }
        closing.result();

        assertTrue(rival.tryLock());
    }

    @Test
    void aDestroyerGivesUpItsPlaceInTheLine() {
        GlobalLock lock = GlobalLock.open(client, "it");
        rival.lock();
        Running<Object> destroyer = Running.start(Executors.callable(lock::destroy));
        Await.until(() -> LockPeek.waiters(home, "it") == 1, () -> "the destroyer waits");

        client.close();

        assertInstanceOf(IllegalStateException.class, destroyer.failure());
        assertEquals(0, LockPeek.waiters(home, "it"));
    }

    private static boolean isAnyThreadIn(String method) {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }

    /** Returns a stand-in that passes each method's name and result through a function. */
    private static <T> T afterEachCall(Class<T> type, T real, BiFunction<String, Object, Object> after) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    try {
                        return after.apply(method.getName(), method.invoke(real, arguments));
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                }));
    }
}

package io.pgas.collections.service;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.collections.internal.lock.LockPeek;
import io.pgas.collections.internal.lock.OpenLocks;
import io.pgas.collections.internal.lock.ProcessLock;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.Running;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A lock's threads that are caught at the worst moment by the closing of their {@link Pgas}. */
class LockClosingTest {
    private static final Duration LEASE = Duration.ofMinutes(10);

    @AutoClose
    private final InProcessService service = new InProcessService(1, RouteKind.AERON);

    private final Pgas home = service.rank(0);
    private final Pgas client = service.client();
    private final GlobalLock rival = GlobalLock.open(home, "it", LEASE);
    private final CompletableFuture<Void> resumed = new CompletableFuture<>();

    @AfterEach
    void resume() {
        resumed.complete(null);
    }

    @Test
    void aPlaceInTheLineIsGivenUpThoughItsWaiterHasNotYetHeardOfIt() throws Exception {
        Running<Boolean> waiter = startWaiterWhoseReplyIsHeld();

        Running<Object> closing = Running.start(Executors.callable(client::close));
        Await.until(() -> closing.task().isDone() || isAnyThreadIn("closeAsAttemptsEnd"), () -> "close waits or ends");
        resumed.complete(null);
        closing.result();

        assertInstanceOf(IllegalStateException.class, waiter.failure());
        assertEquals(0, LockPeek.waiters(home, "it"));
    }

    @Test
    @Tag("slow")
    void aSlowAttemptIsAwaitedAndHoldsUpNoOtherLock() throws Exception {
        List<String> others = IntStream.range(0, 20).mapToObj(i -> "other-" + i).toList();
        Running<Boolean> waiter = startWaiterWhoseReplyIsHeld();
        others.forEach(name -> GlobalLock.open(client, name, LEASE).lock());

        Running<Object> closing = Running.start(Executors.callable(client::close));
        Await.until(() -> isAnyThreadIn("closeAsAttemptsEnd"), () -> "close waits");
        others.forEach(name -> assertFalse(GlobalLock.open(home, name).isLocked(), name));
        long pastSilence = Deadline.onSilence().graceNanos() + SECONDS.toNanos(1);
        assertThrows(TimeoutException.class, () -> closing.task().get(pastSilence, NANOSECONDS));
        resumed.complete(null);
        closing.result();

        assertInstanceOf(IllegalStateException.class, waiter.failure());
        assertEquals(0, LockPeek.waiters(home, "it"));
    }

    @Test
    void aReleaseThatWasPutOffIsSentThoughTheLockHasNoHandleLeft() {
        awaitCollected(new WeakReference<>(lockGrantedWithoutReply()));
        assertFalse(rival.tryLock());

        client.close();

        assertTrue(rival.tryLock());
    }

    @Test
    void aDestroyerThatWasRefusedHalfwayReleasesTheLock() throws Exception {
        CompletableFuture<Running<Object>> closing = new CompletableFuture<>();
        synchronized (OpenLocks.of((Attachments.Owner) client)) {
            awaitCollected(new WeakReference<>(lockSeizedAsClosingBegins(closing)));
        }
        closing.join().result();

        assertTrue(rival.tryLock());
    }

    @Test
    void theLockIsReleasedThoughItsHomeHasRestartedSinceTheLastCall() {
        GlobalLock.open(client, "it").lock();
        Cluster cluster = (Cluster) client;
        home.close();
        Await.until(() -> cluster.existingRoute(0) == null, () -> "the route is withdrawn");
        GlobalLock restarted = GlobalLock.open(service.rank(0), "it");
        Await.until(() -> ((RunningRank) client).awaitNewsOf(0, Duration.ZERO).isUp(), () -> "the home is back");
        assertNull(cluster.existingRoute(0));
        assertFalse(restarted.tryLock());

        client.close();

        assertTrue(restarted.tryLock());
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

    /** Returns once the shard has put the waiter in line, which it learns when {@link #resumed} completes. */
    private Running<Boolean> startWaiterWhoseReplyIsHeld() throws Exception {
        CompletableFuture<Void> held = new CompletableFuture<>();
        ProcessLock lock = openWith(((Cluster) client).callbacks(), () -> {
            if (LockPeek.waiters(home, "it") == 1 && held.complete(null)) {
                resumed.join();
            }
        });
        rival.lock();
        Running<Boolean> waiter = Running.start(() -> lock.tryLock(SECONDS.toNanos(60)));
        held.get(60, SECONDS);
        return waiter;
    }

    /** The callback that would release it never runs. */
    private ProcessLock lockGrantedWithoutReply() {
        AtomicBoolean hasFailed = new AtomicBoolean();
        ProcessLock lock = openWith(_ -> {}, () -> {
            if (rival.isLocked() && !hasFailed.getAndSet(true)) {
                throw new RankUnavailableException(0, Outcome.UNKNOWN, "lost its reply");
            }
        });
        assertThrows(RankUnavailableException.class, lock::tryLock);
        return lock;
    }

    private ProcessLock lockSeizedAsClosingBegins(CompletableFuture<Running<Object>> closing) {
        ProcessLock lock = openWith(((Cluster) client).callbacks(), () -> {
            if (rival.isLocked() && !closing.isDone()) {
                closing.complete(Running.start(Executors.callable(client::close)));
                Await.until(() -> isAnyThreadIn("onClosing"), () -> "close has begun");
            }
        });
        assertThrows(IllegalStateException.class, lock::destroy);
        return lock;
    }

    private static void awaitCollected(WeakReference<ProcessLock> handle) {
        Await.until(
                () -> {
                    System.gc();
                    return handle.refersTo(null);
                },
                () -> "the lock is collected");
    }

    private ProcessLock openWith(Executor callbacks, Runnable afterCall) {
        Cluster real = (Cluster) client;
        Route route = afterEachCall(Route.class, real.route(0), (method, result) -> {
            if (method.equals("call")) {
                afterCall.run();
            }
            return result;
        });
        Cluster standIn = afterEachCall(
                Cluster.class,
                real,
                (method, result) -> method.equals("callbacks") ? callbacks : result instanceof Route ? route : result);
        return LockPeek.open(client, standIn, "it");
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

package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.collections.internal.lock.LockPeek;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Running;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a lock does on any route. */
@ParameterizedClass
@EnumSource(names = {"MAPPED", "AERON"})
@SuppressWarnings("LockNotBeforeTry") // Each test has a service of its own.
class LockTest {
    /** No renewal and no expiry falls within a test. */
    private static final Duration LONG_LEASE = Duration.ofMinutes(10);

    private static final Duration SHORT_LEASE = Duration.ofMillis(1500);

    @AutoClose
    private final InProcessService service;

    private final RouteKind route;
    private final Pgas home;
    private final Pgas client;
    private final GlobalLock lock;
    private final GlobalLock rival;

    LockTest(RouteKind route) {
        this.route = route;
        service = new InProcessService(1, route);
        home = service.rank(0);
        client = service.client();
        lock = GlobalLock.open(client, "it", LONG_LEASE);
        rival = GlobalLock.open(home, "it");
        assertEquals(route, client.routeKind(0));
    }

    @Test
    void itIsReentrantThroughAnyHandleAndBelongsToOneThread() throws Exception {
        GlobalLock twin = GlobalLock.open(client, "it");
        assertThrows(IllegalMonitorStateException.class, lock::unlock);
        lock.lock();
        long token = lock.fencingToken();
        assertTrue(twin.tryLock() && twin.tryLock(0, SECONDS));
        assertEquals(3, lock.getHoldCount());
        assertEquals(token, twin.fencingToken());
        assertFalse(Running.start(twin::tryLock).result());
        assertFalse(Running.start(lock::isHeldByCurrentThread).result());
        assertInstanceOf(
                IllegalMonitorStateException.class,
                Running.start(lock::fencingToken).failure());

        twin.unlock();
        lock.unlock();
        assertTrue(rival.isLocked() && lock.isHeldByCurrentThread());
        assertFalse(rival.tryLock());
        twin.unlock();
        assertFalse(rival.isLocked() || lock.isHeldByCurrentThread());
        assertTrue(rival.tryLock());
        assertTrue(rival.fencingToken() > token);
    }

    @Test
    void threadsOfSeveralMembersExcludeEachOtherAndTheirTokensRise() {
        List<GlobalLock> handles = List.of(lock, rival, GlobalLock.open(service.client(), "it"));
        AtomicInteger inside = new AtomicInteger();
        AtomicLong lastToken = new AtomicLong();
        for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            Threads.runAll(kind, 9, thread -> {
                GlobalLock own = handles.get(thread % handles.size());
                for (int round = 0; round < 40; round++) {
                    own.lock();
                    try {
                        assertEquals(1, inside.incrementAndGet());
                        assertTrue(own.fencingToken() > lastToken.getAndSet(own.fencingToken()));
                        LockSupport.parkNanos(1);
                    } finally {
                        inside.decrementAndGet();
                        own.unlock();
                    }
                }
            });
        }
    }

    @Test
    void lockingAndUnlockingTakeOneTripEachOrNone() {
        long before = requests();
        for (int round = 0; round < 10; round++) {
            lock.lock();
            lock.lock();
            lock.fencingToken();
            lock.unlock();
            lock.unlock();
        }
        assertEquals(route == RouteKind.AERON ? 20 : 0, requests() - before);
    }

    @Test
    void waitersAreServedInOrderAndAHolderThatComesBackGoesLast() throws Exception {
        List<Integer> served = new CopyOnWriteArrayList<>();
        List<Running<Boolean>> waiters = new ArrayList<>();
        rival.lock();
        for (Pgas member : List.of(client, service.client(), service.client())) {
            int number = waiters.size();
            GlobalLock own = GlobalLock.open(member, "it");
            waiters.add(Running.start(() -> {
                own.lock();
                served.add(number);
                own.unlock();
                return true;
            }));
            awaitWaiters(number + 1);
        }
        rival.unlock();
        rival.lock();
        assertEquals(List.of(0, 1, 2), served);
        for (Running<Boolean> waiter : waiters) {
            waiter.result();
        }
    }

    @Test
    void aHundredWaitingThreadsSendOneAttemptAndOneSubscription() throws Exception {
        rival.lock();
        long before = requests();
        List<Running<Boolean>> waiters = new ArrayList<>();
        for (int thread = 0; thread < 100; thread++) {
            waiters.add(Running.start(Thread.ofVirtual(), () -> {
                lock.lock();
                lock.unlock();
                return true;
            }));
        }
        awaitWaiters(1);
        assertFalse(lock.tryLock(300, MILLISECONDS));
        assertTrue(requests() - before <= 2, () -> requests() - before + " requests");
        rival.unlock();
        for (Running<Boolean> waiter : waiters) {
            waiter.result();
        }
    }

    @Test
    void aWaiterThatGivesUpLeavesTheLineAndOnlyLockIgnoresInterrupts() throws Exception {
        rival.lock();
        assertFalse(lock.tryLock(20, MILLISECONDS));
        assertEquals(0, LockPeek.waiters(home, "it"));

        Running<Boolean> interruptible = Running.start(() -> {
            lock.lockInterruptibly();
            return true;
        });
        awaitWaiters(1);
        assertInstanceOf(InterruptedException.class, interruptible.interrupt());
        assertEquals(0, LockPeek.waiters(home, "it"));

        Running<Boolean> patient = Running.start(() -> {
            Thread.currentThread().interrupt();
            lock.lock();
            lock.unlock();
            return Thread.interrupted();
        });
        awaitWaiters(1);
        rival.unlock();
        assertTrue(patient.result());
    }

    @Test
    void closingGivesUpTheLockAndThePlaceInItsLine() {
        Pgas waiting = service.client();
        lock.lock();
        Running<Boolean> remote =
                Running.start(() -> GlobalLock.open(waiting, "it").tryLock(60, SECONDS));
        Running<Boolean> local = Running.start(() -> lock.tryLock(60, SECONDS)).parked();
        awaitWaiters(1);
        waiting.close();
        assertInstanceOf(IllegalStateException.class, remote.failure());
        assertEquals(0, LockPeek.waiters(home, "it"));

        client.close();
        assertFalse(lock.isHeldByCurrentThread());
        assertTrue(rival.tryLock());
        assertInstanceOf(IllegalStateException.class, local.failure());
        assertThrows(LockLostException.class, lock::unlock);
    }

    @Test
    void aThreadThatEndsWithoutUnlockingLosesTheLock() throws Exception {
        GlobalLock brief = GlobalLock.open(client, "brief", SHORT_LEASE);
        CompletableFuture<LockLostException> lost = Running.start(() -> {
                    brief.lock();
                    return brief.whenLost();
                })
                .result();
        brief.lock();
        assertTrue(lost.get().getMessage().contains("its thread ended"));
    }

    @Test
    void aDestroyTellsTheHolderFirstAndEndsEveryWaiter() throws Exception {
        GlobalLock brief = GlobalLock.open(client, "brief", SHORT_LEASE);
        brief.lock();
        long token = brief.fencingToken();
        Running<Boolean> waiter =
                Running.start(() -> brief.tryLock(60, SECONDS)).parked();

        GlobalLock.open(home, "brief").destroy();
        assertFalse(brief.isHeldByCurrentThread());
        assertTrue(brief.whenLost().get().getMessage().contains("destroyed"));
        assertThrows(LockLostException.class, brief::fencingToken);
        assertThrows(LockLostException.class, brief::unlock);
        assertInstanceOf(IllegalStateException.class, waiter.failure());

        GlobalLock successor = GlobalLock.open(client, "brief");
        brief.destroy();
        assertTrue(successor.tryLock() && successor.fencingToken() > token);
        successor.destroy();
        lock.destroy();
        assertEquals(List.of(), Inventory.of((Cluster) client, 0).parts());
    }

    @Test
    void itStaysHeldThroughASweepAndARestartOfItsHome() {
        lock.lock();
        long token = lock.fencingToken();
        ClusterSweep.run((Cluster) client, Await.PATIENCE).forEach(tally -> assertEquals(List.of(), tally.obstacles()));
        kill(home);
        GlobalLock restarted = GlobalLock.open(service.rank(0), "it");
        assertFalse(restarted.tryLock());
        assertTrue(onceBack(lock::isLocked));
        lock.unlock();
        restarted.lock();
        assertTrue(restarted.fencingToken() > token);
    }

    @Test
    @Tag("slow")
    void aLiveHolderKeepsItPastItsLeaseAndOneThatIsGoneDoesNot() throws Exception {
        GlobalLock brief = GlobalLock.open(client, "brief", SHORT_LEASE);
        GlobalLock other = GlobalLock.open(home, "brief");
        brief.lock();
        assertFalse(other.tryLock(SHORT_LEASE.toMillis() + 200, MILLISECONDS));
        assertTrue(brief.isHeldByCurrentThread());
        kill(client);
        other.lock();
        assertFalse(brief.isHeldByCurrentThread());
        assertThrows(LockLostException.class, brief::unlock);
    }

    @Test
    void aLeaseThatIsOutOfRangeOrNotTheLocksIsRefused() {
        for (Duration lease : List.of(Duration.ZERO, Duration.ofSeconds(Long.MAX_VALUE), Duration.ofSeconds(6))) {
            String refusal = assertThrows(IllegalArgumentException.class, () -> GlobalLock.open(client, "it", lease))
                    .getMessage();
            assertTrue(refusal.contains("not " + lease), refusal);
        }
        assertEquals(LONG_LEASE, rival.lease());
    }

    private long requests() {
        return ((Cluster) client).route(0).requestsSent();
    }

    private void awaitWaiters(int count) {
        Await.until(() -> LockPeek.waiters(home, "it") == count, () -> count + " processes wait");
    }
}

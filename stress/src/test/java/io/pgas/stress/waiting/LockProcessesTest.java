package io.pgas.stress.waiting;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.LockLostException;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Running;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A lock whose users are processes that die, stop and fall silent. */
@Tag("processes")
@SuppressWarnings("LockNotBeforeTry") // A failure ends the process.
class LockProcessesTest {
    private static final int RANKS = 3;
    private static final int ROUNDS = 300;
    private static final Duration SHORT_LEASE = Duration.ofSeconds(2);

    /** Outlasts the test, so only a release can free the lock. */
    private static final Duration LONG_LEASE = Duration.ofMinutes(10);

    @Test
    void ranksOnMixedRoutesLoseNoUpdateThatTheLockProtects() {
        Ranks.run(RANKS, Layout.hosts(2), Incrementer.class);
    }

    @Test
    @Tag("slow")
    void aStoppedHolderIsReplacedAndToldAndAKilledOneIsReplaced() {
        try (Ranks ranks = service()) {
            Child home = ranks.program(Holder.class).start(0);
            Child killed = ranks.program(Holder.class).startClient("killed");
            Child stopped = ranks.program(Holder.class).startClient("stopped");
            stopped.send("lock");
            long first = Long.parseLong(stopped.awaitLine("token"));
            killed.send("lock");
            stopped.pause();
            long second = Long.parseLong(killed.awaitLine("token"));
            stopped.send("check");
            stopped.resume();
            assertTrue(stopped.awaitLine("lost").contains("could not be renewed in time"));

            home.send("lock");
            killed.kill();
            long third = Long.parseLong(home.awaitLine("token"));
            assertTrue(first < second && second < third);
        }
    }

    @Test
    @Tag("slow")
    void callsGiveUpOnASilentHomeAndALateGrantIsReleased(@TempDir Path services) throws IOException {
        try (Ranks ranks = service()) {
            Child home = ranks.program(Observer.class).start(0);
            Child caller = ranks.program(ImpatientCaller.class)
                    .classPath(ForwardingTransport.classPathWith(HeldReplies.class, services))
                    .startClient("caller");
            for (int call = 0; call < 2; call++) {
                caller.awaitLine("gave up");
                home.send("look");
                assertEquals("true", home.awaitLine("locked"), "the request was applied");
                caller.send("go on");
                home.awaitLine("got it");
                caller.send("go on");
            }
            caller.awaitSuccess();
        }
    }

    private static Ranks service() {
        return new Ranks(1, Layout.AERON)
                .env("PGAS_MODE", "service")
                .env("PGAS_SEEDS", "127.0.0.1:" + Ports.free())
                .env("PGAS_TIMEOUT", "600s");
    }

    static final class Incrementer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalLock lock = GlobalLock.open(pgas, "lock");
                GlobalCounter count = GlobalCounter.open(pgas, "count");
                GlobalCounter lastToken = GlobalCounter.open(pgas, "token");
                pgas.barrier();
                for (int round = 0; round < ROUNDS; round++) {
                    lock.lock();
                    count.set(count.get() + 1);
                    assertTrue(lastToken.getAndSet(lock.fencingToken()) < lock.fencingToken());
                    lock.unlock();
                }
                pgas.barrier();
                assertEquals(RANKS * ROUNDS, count.get());
                pgas.barrier();
            }
        }
    }

    static final class Holder {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalLock lock = GlobalLock.open(pgas, "lock", SHORT_LEASE);
                IO.readln();
                lock.lock();
                CompletableFuture<LockLostException> loss = lock.whenLost();
                IO.println("token " + lock.fencingToken());
                IO.readln();
                assertFalse(lock.isHeldByCurrentThread());
                String reason = loss.join().getMessage();
                assertThrows(LockLostException.class, lock::fencingToken);
                assertThrows(LockLostException.class, lock::lock);
                assertThrows(LockLostException.class, lock::unlock);
                assertFalse(lock.tryLock());
                IO.println("lost " + reason);
            }
        }
    }

    static final class Observer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalLock lock = GlobalLock.open(pgas, "lock", LONG_LEASE);
                while (IO.readln() != null) {
                    IO.println("locked " + lock.isLocked());
                    lock.lock();
                    lock.unlock();
                    IO.println("got it");
                }
            }
        }
    }

    static final class ImpatientCaller {
        static void main() throws InterruptedException {
            try (Pgas pgas = Pgas.join()) {
                GlobalLock lock = GlobalLock.open(pgas, "lock", LONG_LEASE);
                // The first timed call loads classes on both sides, which could make it expire.
                assertTrue(lock.tryLock(0, MILLISECONDS));
                lock.unlock();

                HeldReplies.held = true;
                assertFalse(lock.tryLock(20, MILLISECONDS));
                deliverReplies();

                HeldReplies.held = true;
                Running<Boolean> waiter = Running.start(() -> {
                    lock.lockInterruptibly();
                    return true;
                });
                assertInstanceOf(InterruptedException.class, waiter.parked().interrupt());
                deliverReplies();
            }
        }

        private static void deliverReplies() {
            IO.println("gave up");
            IO.readln();
            HeldReplies.held = false;
            IO.readln();
        }
    }
}

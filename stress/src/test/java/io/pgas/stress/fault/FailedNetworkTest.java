package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.MembershipEvent;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.stress.fault.FailingTransport.Step;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An error that no call can take the blame for, in processes with the real transport. No call here reaches its timeout. */
@Tag("processes")
class FailedNetworkTest {
    private static final String FAILED = "network has failed";

    @AutoClose
    private final Scratch files = Scratch.onDisk();

    private final String seed = "127.0.0.1:" + Ports.free();

    @Test
    @Tag("slow")
    void serveExitsWithAFailureWhereverItsNetworkFailsAndServesItsDataAfterARestart() throws IOException {
        try (Ranks ranks = service()) {
            int starts = 0;
            for (Step step : Step.values()) {
                Child holder =
                        failing(ranks.program(PgasCommand.class, "serve")).start(0);
                holder.awaitLine("joined");
                try (Pgas client = client(ranks)) {
                    map(client).put(step.name(), 1L);
                    assertEquals(++starts, map(client).size());
                }
                holder.send(step.name());
                holder.awaitLine("armed");
                try (Pgas _ = Pgas.join(config(ranks).size(1).build())) {
                    // A new client makes the holder take every step.
                    assertEquals(1, holder.awaitExit(), holder::transcript);
                }
                assertTrue(holder.errors().contains("struck at " + step), holder::transcript);
            }
        }
    }

    @Test
    void aClientWhoseNetworkFailsIsToldInEveryWaitAndCanJoinAgain() throws IOException {
        try (Ranks ranks = service()) {
            ranks.program(PgasCommand.class, "serve").start(0).awaitLine("joined");
            for (Step step : List.of(Step.OFFER, Step.DELIVER, Step.MAINTAIN)) {
                Child client = failing(ranks.program(BusyClient.class)).startClient("client");
                client.awaitLine("busy");
                client.send(step.name());
                client.awaitSuccess();
            }
        }
    }

    @Test
    void aJobEndsWhenTheNetworkOfARankInABarrierFails() throws IOException {
        try (Ranks ranks = new Ranks(2, Layout.AERON).env("PGAS_TIMEOUT", "1h")) {
            Child late = ranks.program(TwoBarriers.class).start(0);
            Child struck = failing(ranks.program(TwoBarriers.class)).start(1);
            ranks.awaitLineFromAll("met");
            struck.send(Step.SLEEP.name());
            assertTrue(struck.awaitFailure().contains("PgasException: this process's " + FAILED), struck::transcript);
            late.send("go on");
            assertTrue(late.awaitFailure().contains("rank 1"), late::transcript);
        }
    }

    @Test
    void noCallIsLeftWaitingByAJavaHeapThatWasFullToTheLastByte() {
        try (Ranks ranks = service()) {
            ranks.program(PgasCommand.class, "serve").start(0).awaitLine("joined");
            ranks.program(Hoarder.class)
                    .jvmOptions("-Xmx24m")
                    .startClient("client")
                    .awaitSuccess();
        }
    }

    private Ranks service() {
        return new Ranks(1, Layout.AERON)
                .env("PGAS_MODE", "service")
                .env("PGAS_SEEDS", seed)
                .env("PGAS_TIMEOUT", "1h");
    }

    private Program failing(Program program) throws IOException {
        return program.classPath(ForwardingTransport.classPathWith(FailingTransport.class, files.path()));
    }

    private Pgas client(Ranks ranks) {
        return Pgas.join(config(ranks).build());
    }

    private PgasConfig.Builder config(Ranks ranks) {
        return PgasConfig.builder()
                .client()
                .cluster(ranks.cluster())
                .directory(ranks.newHeapDirectory().path())
                .seeds(List.of(seed))
                .timeout(Await.PATIENCE);
    }

    private static GlobalMap<String, Long> map(Pgas member) {
        return GlobalMap.open(member, "map", Codec.STRING, Codec.LONG);
    }

    private static Future<?> start(Callable<?> work) {
        FutureTask<?> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    /** Waits in each way that a client can. */
    static final class BusyClient {
        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalMap<String, Long> map = map(pgas);
                GlobalQueue<Long> empty = GlobalQueue.open(pgas, "empty", Codec.LONG);
                CompletableFuture<MembershipEvent> down = new CompletableFuture<>();
                pgas.addMembershipListener(event -> {
                    if (!event.isUp()) {
                        down.complete(event);
                    }
                });
                AtomicLong calls = new AtomicLong();
                List<Future<?>> waits = List.of(
                        start(empty::take),
                        start(() -> repeat(calls, () -> map.get("key"))),
                        start(() -> repeat(calls, () -> map.get("key"))),
                        start(() -> repeat(calls, () -> map.getAsync("key").get())));
                Await.until(() -> calls.get() > 100, () -> "the calls have begun");
                IO.println("busy");

                for (Future<?> wait : waits) {
                    Throwable failure = assertThrows(ExecutionException.class, wait::get);
                    while (failure instanceof ExecutionException) {
                        failure = failure.getCause();
                    }
                    assertTrue(failure.getMessage().contains(FAILED), failure::toString);
                }
                assertTrue(down.join().reason().contains(FAILED));
                assertInstanceOf(
                        InternalError.class,
                        assertThrows(PgasException.class, () -> map.get("key")).getCause());
            }
            try (Pgas again = Pgas.join()) {
                map(again).put("key", 1L);
            }
        }

        private static Object repeat(AtomicLong calls, Callable<?> call) throws Exception {
            while (true) {
                call.call();
                calls.incrementAndGet();
            }
        }
    }

    /** Rank 0 keeps the other waiting at the second barrier until it is told to go on. */
    static final class TwoBarriers {
        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                pgas.barrier();
                IO.println("met");
                if (pgas.rank() == 0) {
                    IO.readln();
                }
                pgas.barrier();
                pgas.barrier();
            }
        }
    }

    /** Fills its Java heap while many threads make calls, and lets go again. */
    static final class Hoarder {
        private static volatile Object[] hoard;
        private static volatile boolean done;

        public static void main(String[] arguments) throws Exception {
            for (int round = 0; round < 2; round++) {
                try (Pgas pgas = Pgas.join()) {
                    callThroughAShortage(map(pgas));
                }
            }
        }

        private static void callThroughAShortage(GlobalMap<String, Long> map) throws Exception {
            done = false;
            AtomicLong calls = new AtomicLong();
            List<Future<?>> callers = new ArrayList<>();
            IntStream.range(0, 6).forEach(caller -> callers.add(start(() -> call(map, caller % 2 == 0, calls))));
            Await.until(() -> calls.get() > 1000, () -> "the calls have begun");
            for (int length = 1 << 16; length > 0; ) {
                try {
                    Object[] more = new Object[length];
                    more[0] = hoard;
                    hoard = more;
                } catch (OutOfMemoryError _) {
                    length /= 16;
                }
            }
            hoard = null;
            done = true;
            for (Future<?> caller : callers) {
                caller.get();
            }
            try {
                map.put("after", 1L);
            } catch (PgasException failure) {
                assertTrue(failure.getMessage().contains(FAILED), failure::toString);
            }
        }

        private static Object call(GlobalMap<String, Long> map, boolean blocking, AtomicLong calls) throws Exception {
            while (!done) {
                try {
                    var _ = blocking ? map.get("key") : map.getAsync("key").get();
                    calls.incrementAndGet();
                } catch (PgasException | ExecutionException | OutOfMemoryError _) {
                    // Any end will do.
                }
            }
            return calls;
        }
    }
}

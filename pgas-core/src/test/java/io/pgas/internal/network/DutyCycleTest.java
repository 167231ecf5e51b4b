package io.pgas.internal.network;

import static io.pgas.internal.network.DutyCycle.TICK_NANOS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.network.DutyCycle.Work;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.MarkingHost;
import io.pgas.internal.protocol.MemoryNetwork;
import io.pgas.internal.route.Reply;
import io.pgas.internal.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two ranks' cycles, run in turns on the test's thread and clock. */
class DutyCycleTest {
    private boolean losing;
    private final MemoryNetwork network = new MemoryNetwork(() -> losing);
    private final DutyCycle server = cycle(0);
    private final DutyCycle caller = cycle(1);
    private long now;

    @BeforeEach
    void connect() {
        Reply first = call();
        runFor(50);
        assertTrue(first.isDone());
    }

    @Test
    void aCycleReportsTheMostNotableWork() {
        assertEquals(Work.NONE, server.run(now));
        Reply reply = call();
        assertEquals(Work.CHORES, caller.run(now));
        assertEquals(Work.REQUESTS, server.run(now));
        assertEquals(Work.PAYLOADS, caller.run(now));
        assertTrue(reply.isDone());
        assertEquals(Work.NONE, caller.run(now));
    }

    @Test
    void sendingCompletesNoCall() {
        Reply reply = call();
        caller.send(now);
        assertFalse(caller.hasQueuedCalls());
        assertEquals(Work.REQUESTS, server.run(now));
        caller.send(now);
        assertFalse(reply.isDone());
        caller.step(now);
        assertTrue(reply.isDone());
    }

    @Test
    void aLostNoticeIsSentAgainLongBeforeTheNextKeepAlive() {
        server.post(endpoint -> endpoint.announce(Phase.DEPARTED));
        losing = true;
        server.run(now);
        losing = false;
        runFor(20);
        CompletableFuture<Boolean> owes = server.ask(endpoint -> endpoint.owesAnyOf(_ -> true));
        server.run(now);
        assertFalse(owes.resultNow());
    }

    @Test
    void endingFailsWhatIsInFlightWhatIsQueuedAndWhatComesLater() {
        Reply sent = call();
        caller.send(now);
        Reply queued = call();
        CompletableFuture<Object> failing = caller.ask(_ -> {
            throw new InternalError();
        });
        assertThrows(InternalError.class, () -> caller.step(now));

        caller.end(ArithmeticException::new);
        for (Reply reply : List.of(sent, queued, call())) {
            assertThrows(ArithmeticException.class, reply::get);
        }
        assertTrue(failing.isCancelled());
        assertTrue(caller.ask(Endpoint::callers).isCancelled());
    }

    private Reply call() {
        Reply reply = new Reply();
        caller.enqueue(new Call(0, MarkingHost.SERVICE, MarkingHost.request(1, 8, 8), reply));
        return reply;
    }

    private void runFor(int ticks) {
        for (int tick = 0; tick < ticks; tick++) {
            now += TICK_NANOS;
            caller.run(now);
            server.run(now);
        }
    }

    private DutyCycle cycle(int rank) {
        String address = "127.0.0.1:" + (1 + rank);
        Transport transport = network.listen(address, () -> {});
        RankRecord record = new RankRecord(address, "test", rank, 2, 1, new UUID(1, rank), false);
        Endpoint endpoint = new Endpoint(
                record,
                List.of("127.0.0.1:1"),
                Duration.ofMinutes(1),
                transport,
                new MarkingHost(() -> {}),
                new JobMembership(record, new Neighbours(), Runnable::run),
                new SplittableRandom(rank),
                now,
                1 << 30);
        return new DutyCycle(transport, endpoint, now);
    }
}

package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.cluster.JobMembership;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.Host;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * The endpoint under test (rank 0), connected both ways to an honest rank 1, which is also its seed. Rank 2 is unknown to both. The
 * ids of the connections are the same in every scene, so frames recorded in one fit the next.
 */
final class Scene {
    static final int SIZE = 3;

    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final long TICK_NANOS = 4_000_000;
    private static final int MOST_ROUNDS = 12;

    private final ExposedHeap heap;
    private final Consumer<byte[]> tap;
    private final Mailbox ownMail = new Mailbox((address, frame) -> toPeer(address, frame));
    private final Mailbox peerMail = new Mailbox((_, frame) -> fromPeer(frame));
    private final List<Runnable> notices = new ArrayList<>();
    private final Endpoint own;
    private final Endpoint peer;
    private long now;

    /** Kept for the end, since the endpoint turns what a service or a completion throws into the failure of a call. */
    private final List<String> faults = new ArrayList<>();

    private int openCalls;

    /** Shows {@code tap} every frame that the honest rank sends. */
    Scene(ExposedHeap heap, boolean service, Consumer<byte[]> tap) {
        this.heap = heap;
        this.tap = tap;
        own = endpoint(0, service, ownMail);
        peer = endpoint(1, service, peerMail);
        own.connect(1);
        peer.connect(0);
        exchange();
        exchange();
        exchange();
    }

    void receive(byte[] frame) {
        ownMail.arrived.add(frame);
        own.step();
    }

    /** Has the honest rank send a request, so that any bytes reach a service in well-formed frames. */
    void request(int service, byte[] body) {
        peer.submit(new Call(0, service, Wire.wrap(body, 0, body.length), new Ending(() -> {})));
    }

    void call(int rank, int bytes) {
        openCalls++;
        own.submit(new Call(rank, 1, Wire.allocate(bytes), new Ending(() -> openCalls--)));
        own.step();
    }

    /** Lets the two ranks talk until they have nothing more to say. */
    void exchange() {
        tick(1);
        peer.advance(now);
        for (int round = 0; round < MOST_ROUNDS; round++) {
            if (peer.step() + own.step() == 0 && peerMail.arrived.isEmpty()) {
                return;
            }
        }
    }

    void tick(int ticks) {
        now += ticks * TICK_NANOS;
        own.advance(now);
        own.step();
    }

    void toggleBackPressure() {
        ownMail.full = !ownMail.full;
    }

    void announce(Phase phase) {
        own.announce(phase);
    }

    void advanceEvents() {
        notices.forEach(Runnable::run);
        notices.clear();
    }

    long requestsServed() {
        return own.requestsServed();
    }

    long malformedFrames() {
        return own.malformedFrames();
    }

    /** Falls silent. Whatever the endpoint was told, its calls must end by the deadline. */
    void finish() {
        long deadline = now + TIMEOUT.toNanos();
        while (openCalls > 0 && now <= deadline) {
            tick(Byte.MAX_VALUE);
        }
        assertEquals(List.of(), faults);
        assertEquals(0, openCalls, "calls that outlived their deadline");
        heap.checkCanaries();
    }

    private void toPeer(String address, byte[] frame) {
        if (address.equals(address(1))) {
            peerMail.arrived.add(frame);
        }
    }

    private void fromPeer(byte[] frame) {
        tap.accept(frame);
        ownMail.arrived.add(frame);
    }

    private Endpoint endpoint(int rank, boolean service, Mailbox mailbox) {
        RankRecord record = new RankRecord(address(rank), "fuzz", rank, SIZE, 1, new UUID(0, rank), service);
        return new Endpoint(
                record,
                List.of(address(1)),
                TIMEOUT,
                mailbox,
                new PlainHost(),
                service
                        ? new ServiceMembership(record, new Neighbours(), null, _ -> false, Runnable::run)
                        : new JobMembership(record, new Neighbours(), Runnable::run),
                new SplittableRandom(rank),
                now,
                1 << 20);
    }

    private static String address(int rank) {
        return "127.0.0.1:" + (7000 + rank);
    }

    private final class Ending implements Completion {
        private final Runnable ended;
        private boolean done;

        Ending(Runnable ended) {
            this.ended = ended;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            end();
        }

        @Override
        public void failed(RuntimeException failure) {
            end();
        }

        private void end() {
            if (done) {
                faults.add("a call ended twice");
            }
            done = true;
            ended.run();
        }
    }

    private final class PlainHost implements Host {
        @Override
        public IntFunction<Handler> handlers() {
            return id -> request -> heap.serve(id, request);
        }

        @Override
        public void whenAdvanced(int event, int ticket, Runnable notice) {
            if (event < 0 || event >= EventCounts.COUNT) {
                faults.add("no such event count");
            }
            notices.add(notice);
        }

        @Override
        public void onAdvanced(int rank, int event) {
            assertTrue(event >= 0 && event < EventCounts.COUNT, "no such event count");
        }
    }
}

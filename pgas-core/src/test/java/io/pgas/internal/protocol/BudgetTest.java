package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RankUnavailableException;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.route.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Endpoints with little memory, on a clock that the test moves. */
class BudgetTest {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;
    private static final long MILLISECOND = 1_000_000;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Its large shares take one long message at a time, and four can be moved off it. */
    private static final int JAVA_HEAP = 16 * MIB;

    private static final int LONG = 2 * MIB;
    private static final int RANKS = 12;

    private final SplittableRandom random = new SplittableRandom(1);
    private double loss;
    private final MemoryNetwork network = new MemoryNetwork(() -> random.nextDouble() < loss);
    private final List<Node> nodes = new ArrayList<>();
    private long javaHeap = JAVA_HEAP;
    private Node holder = new Node(0);
    private long tickNanos = MILLISECOND;
    private long now;
    private int calls;

    @Test
    void longRequestsTakeTurnsWithinTheBudget() {
        List<Exchange> puts =
                clients(40).stream().map(client -> client.call(0, LONG, 0)).toList();
        complete(puts);
        assertEquals(puts.stream().map(put -> put.number).toList(), holder.host.applied);
        // Besides the one message: the queues' share, and one frame from each client.
        assertTrue(holder.peakBytes < LONG + 3 * MIB, () -> holder.peakBytes + " bytes");
    }

    @Test
    void longRepliesTakeTurnsWithinTheBudgetAndNothingIsAppliedTwice() {
        List<Exchange> gets =
                clients(40).stream().map(client -> client.call(0, 0, LONG)).toList();
        complete(gets);
        assertEquals(gets.stream().map(get -> get.number).toList(), holder.host.applied);
        assertTrue(holder.peakBytes < LONG + 3 * MIB, () -> holder.peakBytes + " bytes");
    }

    @Test
    void aBudgetThatBoundsNothingIsCaught() {
        nodes.clear();
        javaHeap = Long.MAX_VALUE;
        holder = new Node(0);
        AssertionError caught = assertThrows(AssertionError.class, this::longRequestsTakeTurnsWithinTheBudget);
        assertTrue(caught.getMessage().contains(" bytes"), caught::getMessage);
    }

    @Test
    void aCallerTakesInTheLongRepliesOfManyRanksWithinItsOwnBudget() {
        IntStream.range(1, RANKS).forEach(Node::new);
        Node client = clients(1).getFirst();
        tickNanos = 100 * MILLISECOND;
        complete(IntStream.range(0, RANKS)
                .mapToObj(rank -> client.call(rank, 0, LONG))
                .toList());
        assertTrue(client.peakBytes < LONG + 3 * MIB, () -> client.peakBytes + " bytes");
    }

    @Test
    void theQueuesOfManyBusyConnectionsShrinkToFit() {
        List<Exchange> pieces = new ArrayList<>();
        for (Node client : clients(40)) {
            IntStream.range(0, 20).forEach(_ -> pieces.add(client.call(0, 0, 60 * KIB)));
        }
        complete(pieces);
        assertTrue(holder.peakBytes < 2 * MIB + 40 * 200 * KIB, () -> holder.peakBytes + " bytes");
        runFor(Duration.ofSeconds(1));
        assertTrue(holder.endpoint.bufferedBytes() <= MIB);
    }

    @Test
    void waitingInLineForLongerThanTheTimeoutFailsNoCall() {
        List<Node> clients = clients(20);
        tickNanos = 100 * MILLISECOND;
        for (int[] lengths : new int[][] {{LONG, 0}, {0, LONG}}) {
            long start = now;
            complete(clients.stream()
                    .map(client -> client.call(0, lengths[0], lengths[1]))
                    .toList());
            assertTrue(now - start > 2 * TIMEOUT.toNanos(), "nobody waited for long");
        }
    }

    @Test
    void shortAndMediumCallsPassTheLongOnes() {
        List<Node> clients = clients(5);
        List<Exchange> held = List.of(
                stall(clients.get(0), LONG, 0),
                stall(clients.get(1), 0, LONG),
                clients.get(2).call(0, LONG, 0),
                clients.get(3).call(0, 0, LONG));
        runFor(Duration.ofMillis(10));
        Node other = clients.get(4);
        complete(List.of(other.call(0, 100, 100), other.call(0, 70 * KIB, 70 * KIB), other.call(0, MIB, MIB)));
        assertTrue(held.stream().noneMatch(Exchange::isDone));
    }

    @Test
    void aStalledClientHoldsNobodyUpAndLosesNothing() {
        List<Node> clients = clients(3);
        List<Exchange> stalled = List.of(stall(clients.get(0), LONG, 8), stall(clients.get(1), 0, LONG));
        long start = now;
        complete(List.of(clients.get(2).call(0, LONG, LONG)));
        assertTrue(now - start < 2 * Budget.STALL_NANOS);

        clients.forEach(client -> client.stopped = false);
        complete(stalled);
        assertEquals(3, holder.host.applied.size());
    }

    @Test
    void aClientOnASlowLinkHoldsNobodyUpAndLosesNothing() {
        List<Node> clients = clients(3);
        tickNanos = 10 * MILLISECOND;
        List<Exchange> slow = List.of(
                clients.get(0).call(0, 4 * LONG - MIB, 0), clients.get(1).call(0, 0, MIB + 1));
        clients.get(0).stepNanos = 900 * MILLISECOND;
        clients.get(1).stepNanos = 900 * MILLISECOND;
        runFor(Duration.ofSeconds(1));

        long start = now;
        complete(List.of(clients.get(2).call(0, LONG, LONG)));
        assertTrue(now - start < 5 * Budget.STALL_NANOS, () -> "waited for " + (now - start) / MILLISECOND + " ms");
        assertFalse(slow.getFirst().isDone());
        complete(slow);
        assertEquals(3, holder.host.applied.size());
    }

    @Test
    void clientsThatDiedInLineArePassedOver() {
        List<Node> clients = clients(20);
        clients.subList(1, 20).forEach(client -> stall(client, LONG, 0));
        long start = now;
        complete(List.of(clients.getFirst().call(0, LONG, 0)));
        assertTrue(now - start < 3 * Budget.STALL_NANOS);
    }

    @Test
    void whenTooManyHaveStalledTheLongestSilentLosesItsConnection() {
        List<Node> clients = clients(6);
        Node healthy = clients.getLast();
        List<Exchange> stalled = new ArrayList<>();
        for (Node client : clients.subList(0, 5)) {
            stalled.add(stall(client, LONG, 0));
            complete(List.of(healthy.call(0, LONG, 0)));
        }
        assertTrue(now < 2 * TIMEOUT.toNanos(), "the holder waited until it had forgotten one");

        clients.forEach(client -> client.stopped = false);
        runUntil(() -> stalled.stream().allMatch(Exchange::isDone));
        RankUnavailableException failure = assertThrows(RankUnavailableException.class, stalled.getFirst().reply::get);
        assertEquals(RankUnavailableException.Outcome.NOT_APPLIED, failure.outcome());
        complete(stalled.subList(1, 5));
        complete(List.of(clients.getFirst().call(0, LONG, 0)));
    }

    @Test
    void ranksThatAllCallEachOtherNeverDeadlockEvenIfFramesAreLost() {
        IntStream.range(1, 4).forEach(Node::new);
        loss = 0.02;
        int[] lengths = {0, 70 * KIB, 100 * KIB, 300 * KIB, MIB + 1};
        List<Exchange> exchanges = new ArrayList<>();
        for (int call = 0; call < 240; call++) {
            int from = random.nextInt(4);
            int to = (from + random.nextInt(1, 4)) % 4;
            exchanges.add(nodes.get(from).call(to, lengths[random.nextInt(5)], lengths[random.nextInt(5)]));
        }
        for (List<Exchange> open = new ArrayList<>(exchanges); !open.isEmpty(); ) {
            long start = now;
            runUntil(() -> open.removeIf(Exchange::isDone));
            // Moving a stalled message off the heap would hide a deadlock.
            assertTrue(now - start < Budget.STALL_NANOS, "nothing moved");
        }
        complete(exchanges);
        assertEquals(
                240, nodes.stream().mapToInt(node -> node.host.applied.size()).sum());
    }

    @Test
    void aClientThatWasSilentForLongFindsItsConnectionAndADeadOneGivesItsMemoryBack() {
        List<Node> clients = clients(3);
        stall(clients.get(1), LONG, 0);
        stall(clients.get(2), 0, LONG);
        List<Exchange> inFlight = List.of(clients.getFirst().call(0, 100, 100));
        clients.getFirst().step();
        clients.getFirst().stopped = true;
        loss = 1;
        tickNanos = 100 * MILLISECOND;
        runFor(TIMEOUT.multipliedBy(10));
        assertEquals(0, holder.endpoint.callers());
        assertEquals(0, holder.endpoint.bufferedBytes());

        loss = 0;
        clients.getFirst().stopped = false;
        complete(inFlight);
        assertEquals(1, holder.endpoint.callers());
    }

    @Test
    void aClientThatSleptThroughARestartSendsNothingOnItsOldConnection() {
        Node client = clients(1).getFirst();
        client.stopped = true;
        nodes.remove(holder);
        holder = new Node(0, 0, 2);
        runFor(Duration.ofSeconds(2));
        client.stopped = false;
        client.endpoint.advance(now);
        complete(List.of(client.call(0, 0, 0)));
    }

    /** Returns clients that are connected to the holder. */
    private List<Node> clients(int count) {
        List<Node> clients =
                IntStream.range(0, count).mapToObj(_ -> new Node(-1)).toList();
        complete(clients.stream().map(client -> client.call(0, 0, 0)).toList());
        holder.host.applied.clear();
        return clients;
    }

    /** Starts a call, and stops its client in the middle. */
    private Exchange stall(Node client, int requestBytes, int replyBytes) {
        Exchange exchange = client.call(0, requestBytes, replyBytes);
        client.step();
        client.stopped = true;
        holder.step();
        assertFalse(exchange.isDone());
        return exchange;
    }

    private void complete(List<Exchange> exchanges) {
        runUntil(() -> exchanges.stream().allMatch(Exchange::isDone));
        for (Exchange exchange : exchanges) {
            assertEquals(MarkingHost.reply(exchange.number, exchange.replyBytes), exchange.reply.get());
        }
    }

    private void runFor(Duration time) {
        long end = now + time.toNanos();
        runUntil(() -> now >= end);
    }

    private void runUntil(BooleanSupplier condition) {
        for (int ticks = 0; !condition.getAsBoolean(); ticks++) {
            assertTrue(ticks < 50_000, "the endpoints get nowhere");
            now += tickNanos;
            nodes.forEach(Node::step);
        }
    }

    private record Exchange(int number, int replyBytes, Reply reply) {
        boolean isDone() {
            return reply.isDone();
        }
    }

    private final class Node {
        final MarkingHost host = new MarkingHost(() -> {});
        final Endpoint endpoint;
        boolean stopped;
        long peakBytes;

        /** The least time between two steps, each of which moves at most a window. */
        long stepNanos;

        private long nextStep;

        Node(int rank) {
            this(rank, nodes.size(), 1);
        }

        Node(int rank, int machine, int incarnation) {
            String address = "127.0.0.1:" + (1 + machine);
            RankRecord record = new RankRecord(address, "test", rank, RANKS, incarnation, new UUID(1, machine), true);
            endpoint = new Endpoint(
                    record,
                    List.of("127.0.0.1:1"),
                    TIMEOUT,
                    network.listen(address, this::measure),
                    host,
                    new ServiceMembership(record, new Neighbours(), null, _ -> false, Runnable::run),
                    random,
                    now,
                    javaHeap);
            nodes.add(this);
        }

        Exchange call(int rank, int requestBytes, int replyBytes) {
            Exchange exchange = new Exchange(++calls, replyBytes, new Reply());
            endpoint.submit(new Call(
                    rank, MarkingHost.SERVICE, MarkingHost.request(calls, requestBytes, replyBytes), exchange.reply));
            return exchange;
        }

        void step() {
            if (!stopped && now >= nextStep) {
                nextStep = now + stepNanos;
                endpoint.advance(now);
                endpoint.step();
            }
        }

        private void measure() {
            peakBytes = Math.max(peakBytes, endpoint.bufferedBytes());
        }
    }
}

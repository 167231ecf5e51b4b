package io.pgas.internal.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.cluster.ServiceMembership;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.protocol.MarkingHost;
import io.pgas.internal.protocol.MemoryNetwork;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.transport.Transport;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An error at each step of a call's way, with the real threads. The timeout of the calls is far longer than that of the tests. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkErrorTest {
    private static final int LONG_BYTES = 100 << 10;
    private static final List<Supplier<Error>> ERRORS =
            List.of(OutOfMemoryError::new, StackOverflowError::new, InternalError::new, AssertionError::new);

    @Test
    void anErrorAtAnyStepOfTheCallerFailsOneCallOrTheWholeNetwork() {
        strikeEveryStep(true, false);
    }

    @Test
    void anErrorAtAnyStepOfTheServerFailsOneCallOrTheWholeNetwork() {
        strikeEveryStep(false, false);
    }

    @Test
    void aDedicatedThreadKeepsTheSamePromises() {
        strikeEveryStep(true, true);
    }

    /** This strikes between any two calls of the product's own code, where no hook reaches. */
    @Test
    void aCallerThatRunsOutOfStackAtAnyDepthLeavesNobodyWaiting() {
        int overflows = 0;
        int networksLost = 0;
        for (int spare = 0, quiet = 0; quiet < 20; spare++) {
            try (Pair pair = new Pair(() -> {}, () -> {}, false)) {
                assertTrue(pair.call(1, 8, 8));
                boolean overflowed = callWithStackToSpare(pair, spare);
                overflows += overflowed ? 1 : 0;
                pair.call(3, 8, 8);
                networksLost += pair.caller.progress.hasFailed() ? 1 : 0;
                quiet = overflowed || pair.caller.progress.hasFailed() ? 0 : quiet + 1;
                pair.checkAftermath();
            }
        }
        assertTrue(overflows > 0 && networksLost > 0, overflows + " overflows, " + networksLost + " in a step");
    }

    private static void strikeEveryStep(boolean onCaller, boolean dedicated) {
        int confined = 0;
        int fatal = 0;
        for (int step = 1, missed = 0; missed < 3; step++) {
            AtomicInteger left = new AtomicInteger(step);
            Supplier<Error> error = ERRORS.get(step % ERRORS.size());
            Runnable hook = () -> {
                if (left.decrementAndGet() == 0) {
                    throw error.get();
                }
            };
            try (Pair pair = new Pair(onCaller ? hook : () -> {}, onCaller ? () -> {} : hook, dedicated)) {
                int failures = pair.work();
                missed = left.getAndSet(-1) > 0 ? missed + 1 : 0;
                if (pair.checkAftermath()) {
                    assertTrue(failures <= 1, failures + " calls failed at step " + step);
                    confined += failures;
                } else {
                    fatal++;
                }
            }
        }
        assertTrue(confined > 0 && fatal > 0, confined + " errors failed one call, and " + fatal + " the network");
    }

    /** Tells whether the error reached the caller. */
    private static boolean callWithStackToSpare(Pair pair, int frames) {
        ByteBuffer request = MarkingHost.request(2, 8, 8);
        boolean[] overflowed = {false};
        Runnable call = () -> {
            try {
                pair.route.call(MarkingHost.SERVICE, request);
            } catch (StackOverflowError _) {
                overflowed[0] = true;
            } catch (PgasException _) {
                // The aftermath is checked.
            }
        };
        Thread thread = Thread.ofPlatform().stackSize(256 << 10).start(() -> descend(frames, call));
        join(thread);
        return overflowed[0];
    }

    /** Recurses to the end of the stack, and acts so many frames above it. Returns its own distance from the end. */
    @SuppressWarnings("InfiniteRecursion")
    private static int descend(int frames, Runnable action) {
        int distance;
        try {
            distance = descend(frames, action) + 1;
        } catch (StackOverflowError _) {
            distance = 0;
        }
        if (distance == frames) {
            try {
                action.run();
            } catch (StackOverflowError _) {
                // There was no room even to begin.
            }
        }
        return distance;
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException interrupted) {
            throw new AssertionError(interrupted);
        }
    }

    static final class Side {
        final String address;
        final MarkingHost host;
        final Progress progress;
        final CompletableFuture<PgasException> told = new CompletableFuture<>();

        Side(MemoryNetwork network, int rank, Runnable hook, boolean dedicated) {
            address = "127.0.0.1:" + (1 + rank);
            host = new MarkingHost(hook);
            RankRecord record = new RankRecord(address, "test", rank, 2, 1, new UUID(1, rank), true);
            Transport transport = network.listen(address, hook);
            Endpoint endpoint = new Endpoint(
                    record,
                    List.of("127.0.0.1:1"),
                    Duration.ofHours(1),
                    transport,
                    host,
                    new ServiceMembership(record, new Neighbours(), null, _ -> false, Runnable::run),
                    new SplittableRandom(rank),
                    System.nanoTime(),
                    1 << 30);
            CompletableFuture<Progress> started = new CompletableFuture<>();
            Thread.ofPlatform().daemon().start(() -> {
                started.complete(new Progress(transport, endpoint, dedicated));
                started.join().run();
            });
            progress = started.join();
            progress.whenFailed(told::complete);
        }
    }

    static final class Pair implements AutoCloseable {
        final MemoryNetwork network = new MemoryNetwork(() -> false);
        final Side server;
        final Side caller;
        final NetworkRoute route;

        private final Runnable callersHook;

        Pair(Runnable callersHook, Runnable serversHook, boolean dedicated) {
            this.callersHook = callersHook;
            server = new Side(network, 0, serversHook, false);
            caller = new Side(network, 1, callersHook, dedicated);
            route = new NetworkRoute(0, caller.progress);
            // As when a neighbour's death is seen, which spares each trial the wait for a refused port.
            var _ = server.told.thenRun(() -> caller.progress.post(endpoint -> endpoint.abandon(0, "has died")));
        }

        /** Makes short, long and pipelined calls, and returns how many failed. */
        int work() {
            int failures = (call(1, 8, 8) ? 0 : 1) + (call(2, LONG_BYTES, LONG_BYTES) ? 0 : 1);
            List<Reply> replies = new ArrayList<>();
            for (int number : IntStream.range(3, 7).toArray()) {
                replies.add(new Reply());
                route.post(MarkingHost.SERVICE, MarkingHost.request(number, 8, 8), hooked(replies.getLast()));
            }
            route.drain();
            for (int index = 0; index < replies.size(); index++) {
                assertTrue(replies.get(index).isDone(), "a call has been forgotten");
                failures += check(3 + index, 8, replies.get(index)::get) ? 0 : 1;
            }
            return failures;
        }

        boolean call(int number, int requestBytes, int replyBytes) {
            ByteBuffer request = MarkingHost.request(number, requestBytes, replyBytes);
            return check(number, replyBytes, () -> route.call(MarkingHost.SERVICE, request));
        }

        /** Tells whether both sides still work. One that does not must have said so, and have closed its port. */
        boolean checkAftermath() {
            boolean works = call(100, 8, 8);
            // The server may still be at work on what a caller sent before its network failed.
            List<Integer> applied = List.copyOf(server.host.applied);
            assertEquals(Set.copyOf(applied).size(), applied.size(), "applied twice");
            if (caller.progress.hasFailed() || server.progress.hasFailed()) {
                Side dead = caller.progress.hasFailed() ? caller : server;
                assertTrue(dead.told.join().getMessage().contains("network has failed"));
                assertThrows(PgasException.class, () -> dead.progress.ask(Endpoint::callers));
                join(dead.progress.thread());
                assertFalse(network.hasListener(dead.address));
                return false;
            }
            assertTrue(works, "both sides are up, but one is deaf");
            return true;
        }

        @Override
        public void close() {
            caller.progress.stop();
            server.progress.stop();
        }

        private boolean check(int number, int replyBytes, Supplier<ByteBuffer> outcome) {
            try {
                assertEquals(MarkingHost.reply(number, replyBytes), outcome.get());
                assertTrue(server.host.applied.contains(number));
                return true;
            } catch (PgasException _) {
                return false;
            }
        }

        private Completion hooked(Reply reply) {
            return new Completion() {
                @Override
                public void onSending() {
                    callersHook.run();
                }

                @Override
                public void succeeded(ByteBuffer bytes) {
                    callersHook.run();
                    reply.succeeded(bytes);
                }

                @Override
                public void failed(RuntimeException failure) {
                    reply.failed(failure);
                }
            };
        }
    }
}

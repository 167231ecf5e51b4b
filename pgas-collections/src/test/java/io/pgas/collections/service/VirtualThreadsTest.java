package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class VirtualThreadsTest {
    private static final int THREADS = 10_000;
    private static final int ROUNDS = 5;

    @Test
    void tenThousandVirtualThreadsKeepExactCountsThoughInterruptedInMidCall() {
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks =
                new Ranks(1, Layout.AERON).env("PGAS_MODE", "service").env("PGAS_SEEDS", seed)) {
            String word = Agent.tell(ranks.program(Agent.class).start(0), "attach 8");
            Child client = ranks.program(Crowd.class, word).startClient("crowd");
            assertTrue(Long.parseLong(client.awaitLine("interrupted in mid-call")) >= 100, client.transcript());
            client.awaitSuccess();
            assertEquals(Integer.toString(THREADS * ROUNDS), Agent.tell(ranks.rank(0), "add " + word + " 0"));
        }
    }

    /** Each thread draws tickets from one word, and enters each in a map and a queue. */
    static final class Crowd {
        public static void main(String[] arguments) throws InterruptedException {
            GlobalPtr word = new GlobalPtr(Long.parseLong(arguments[0]));
            try (Pgas pgas = Pgas.join()) {
                assertEquals(RouteKind.AERON, pgas.routeKind(0));
                GlobalMap<Long, Long> map = GlobalMap.open(pgas, "tickets", Codec.LONG, Codec.LONG);
                GlobalQueue<Long> queue = GlobalQueue.open(pgas, "order", Codec.LONG);
                LongAdder interrupted = new LongAdder();
                Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
                CompletableFuture<Boolean> go = new CompletableFuture<>();
                Runnable work = () -> {
                    go.join();
                    for (int round = 0; round < ROUNDS; round++) {
                        Thread.interrupted();
                        long ticket = pgas.memory().getAndAddLong(word, 1);
                        assertNull(map.put(ticket, ticket));
                        queue.add(ticket);
                        interrupted.add(Thread.interrupted() ? 1 : 0);
                    }
                };
                Thread.Builder virtual =
                        Thread.ofVirtual().uncaughtExceptionHandler((_, failure) -> failures.add(failure));
                List<Thread> threads = Stream.generate(() -> virtual.start(work))
                        .limit(THREADS)
                        .toList();
                go.complete(true);
                List<Thread> victims = threads.subList(0, THREADS / 3);
                for (Thread thread : threads) {
                    while (!thread.join(Duration.ofMillis(50))) {
                        victims.forEach(Thread::interrupt);
                    }
                }

                assertEquals(List.of(), List.copyOf(failures));
                List<Long> tickets =
                        LongStream.range(0, THREADS * ROUNDS).boxed().toList();
                assertEquals(tickets, map.keySet().stream().sorted().toList());
                assertEquals(tickets, queue.stream().sorted().toList());
                IO.println("interrupted in mid-call " + interrupted);
            }
        }
    }
}

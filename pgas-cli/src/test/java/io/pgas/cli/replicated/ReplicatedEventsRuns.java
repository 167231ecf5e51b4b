package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalTopic;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Subscribers of a replicated service of real processes. The layer {@code holders} runs this. */
class ReplicatedEventsRuns {
    private static final int KEYS = 64;

    /** A subscriber to both structures. A gap shows as -1. */
    private record Listener(Queue<Long> messages, Queue<Long> changes) {
        Listener(Pgas client) {
            this(new ConcurrentLinkedQueue<>(), new ConcurrentLinkedQueue<>());
            topic(client).subscribe(messages::add, _ -> messages.add(-1L));
            map(client).subscribe(change -> changes.add(change.value()), _ -> changes.add(-1L));
        }

        void await(long rounds) {
            Await.until(
                    () -> messages.size() >= rounds && changes.size() >= rounds,
                    () -> rounds + " events, not " + messages.size() + " and " + changes.size());
        }

        void verify(long rounds) {
            await(rounds);
            assertEquals(LongStream.range(0, rounds).boxed().toList(), List.copyOf(messages));
            assertEquals(rounds, changes.size());
            for (long key : LongStream.range(0, KEYS).toArray()) {
                assertEquals(
                        LongStream.iterate(key, round -> round < rounds, round -> round + KEYS)
                                .boxed()
                                .toList(),
                        changes.stream().filter(round -> round % KEYS == key).toList());
            }
        }
    }

    private static GlobalTopic<Long> topic(Pgas client) {
        return GlobalTopic.open(client, "topic", Codec.LONG);
    }

    private static GlobalMap<Long, Long> map(Pgas client) {
        return GlobalMap.builder(client, "map", Codec.LONG, Codec.LONG)
                .changeFeed()
                .open();
    }

    @Test
    void subscribersHearEachEventOnceThroughFailoverAfterFailover() {
        try (Holders holders = new Holders()) {
            holders.awaitReady();
            List<Listener> listeners = List.of(new Listener(holders.client()), new Listener(holders.clientBeside(1)));
            Pgas writer = holders.client();
            var topic = topic(writer);
            var map = map(writer);
            AtomicLong rounds = new AtomicLong();
            AtomicBoolean stopped = new AtomicBoolean();
            CompletableFuture<Void> writing = Threads.start(() -> {
                for (long round = 0; !stopped.get(); round = rounds.incrementAndGet()) {
                    topic.publish(round);
                    map.set(round % KEYS, round);
                    // The holders' starts need the processors too.
                    LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                }
            });
            Runnable awaitProgress = () -> {
                long target = rounds.get() + KEYS;
                listeners.forEach(listener -> listener.await(target));
            };

            // Each holder goes once, so the topic's primary does too.
            for (int rank = 0; rank < Holders.FOUNDERS; rank++) {
                holders.kill(rank);
                awaitProgress.run();
                holders.wipe(rank);
                holders.start(rank);
                holders.awaitReady();
                // One that is stopped says nothing to those who wait there.
                holders.holder(rank).signal("STOP");
                awaitProgress.run();
                holders.holder(rank).signal("CONT");
                holders.awaitReady();
            }
            stopped.set(true);
            Threads.finish(writing);
            listeners.forEach(listener -> listener.verify(rounds.get()));
        }
    }
}

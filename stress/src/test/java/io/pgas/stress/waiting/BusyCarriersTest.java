package io.pgas.stress.waiting;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Running;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("processes")
class BusyCarriersTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void platformThreadsAreServedWhileVirtualThreadsHoldEveryCarrier(RouteKind route) {
        try (Ranks ranks = new Ranks(1, Layout.AUTO)) {
            ranks.program(Starved.class, route.name())
                    .jvmOptions(
                            "-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1")
                    .start(0)
                    .awaitSuccess();
        }
    }

    static final class Starved {
        public static void main(String[] arguments) throws Exception {
            try (LocalCluster cluster = LocalCluster.start(2, RouteKind.valueOf(arguments[0]))) {
                Pgas here = cluster.rank(0);
                Pgas there = cluster.rank(1);
                GlobalQueue<Long> queue =
                        GlobalQueue.builder(here, "queue", Codec.LONG).home(1).open();
                WorkQueue<Long> jobs = WorkQueue.open(here, "jobs", Codec.LONG);
                GlobalMap<Long, Long> map = GlobalMap.open(here, "map", Codec.LONG, Codec.LONG);
                GlobalPtr word = there.attach(Long.BYTES).pointer();
                // These are first in line, and will never run again.
                for (int index = 0; index < 20; index++) {
                    Running.start(Thread.ofVirtual(), queue::take).parked();
                    Running.start(Thread.ofVirtual(), GlobalQueue.open(here, "queue", Codec.LONG)::take)
                            .parked();
                    Running.start(Thread.ofVirtual(), () -> jobs.take(HOUR)).parked();
                }
                occupyTheCarrier();

                var taker = Running.start(queue::take).parked();
                GlobalQueue.open(there, "queue", Codec.LONG).add(1L);
                assertEquals(1, taker.result());
                for (long job = 0; job < 2; job++) {
                    var worker = Running.start(() -> jobs.take(HOUR)).parked();
                    jobs.submit(job);
                    assertEquals(job, worker.result().job());
                }
                for (long key = 0; key < 20; key++) {
                    assertNull(map.putAsync(key, key).get());
                    assertEquals(
                            key + 1,
                            map.getAsync(key).thenApply(value -> value + 1).get());
                    assertEquals(
                            key,
                            here.memory()
                                    .nonBlocking()
                                    .getAndAddLong(word, 1)
                                    .thenApply(Long::valueOf)
                                    .get());
                }
                CompletableFuture<Object> told = new CompletableFuture<>();
                here.addMembershipListener(told::complete);
                assertNotNull(told.get());
            }
        }

        private static void occupyTheCarrier() throws InterruptedException {
            CountDownLatch occupied = new CountDownLatch(1);
            Thread.startVirtualThread(() -> {
                occupied.countDown();
                while (true) {
                    Thread.onSpinWait();
                }
            });
            occupied.await();
        }
    }
}

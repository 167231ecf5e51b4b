package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.testing.Running;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/** Runs the example of docs/lock.md. */
class LockRecipesTest {
    private record Run(int rank, long token) {}

    static void lead(GlobalLock leader, Duration period, LongConsumer job) throws InterruptedException {
        while (true) {
            try {
                leader.lockInterruptibly();
                try {
                    while (true) {
                        job.accept(leader.fencingToken());
                        Thread.sleep(period);
                    }
                } finally {
                    leader.unlock();
                }
            } catch (LockLostException | RankUnavailableException _) {
                Thread.sleep(period); // Then wait for the lead again.
            }
        }
    }

    @Test
    void oneInstanceRunsTheJobUntilItStopsAndThenAnother() throws InterruptedException {
        BlockingQueue<Run> runs = new LinkedBlockingQueue<>();
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            List<Running<Boolean>> instances = new ArrayList<>();
            for (int rank : List.of(0, 1)) {
                GlobalLock leader = GlobalLock.open(cluster.rank(rank), "reports");
                instances.add(Running.start(() -> {
                    lead(leader, Duration.ofMillis(1), token -> runs.add(new Run(rank, token)));
                    return true;
                }));
            }
            Run first = runs.take();
            for (int run = 0; run < 20; run++) {
                assertEquals(first, runs.take());
            }
            assertInstanceOf(
                    InterruptedException.class, instances.get(first.rank).interrupt());
            runs.removeIf(first::equals);
            Run next = runs.take();
            assertTrue(next.rank != first.rank && next.token > first.token);
            assertInstanceOf(
                    InterruptedException.class, instances.get(next.rank).interrupt());
        }
    }
}

package io.pgas.collections.internal.shard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Two processes' lists for one condition. The test is their clock, so no recheck makes up for a lost wake-up. */
class WaitListTest {
    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);
    private final Heap heap = ((Cluster) cluster.rank(0)).route(0).heap();
    private final Pool pool = Pools.of(heap).create(QueueKind.INSTANCE.poolKind());
    private final WaitingProcesses waiting = new WaitingProcesses(pool.memory(), heap.events(), pool.root());
    private final List<String> woken = new ArrayList<>();
    private long nanosUntilTrue = Long.MAX_VALUE;
    private long now = System.nanoTime();
    private final Watch watch = new Watch(pool, waiting, () -> nanosUntilTrue);
    private final WaitList first = new WaitList(watch, 1);
    private final WaitList second = new WaitList(watch, 2);

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aSignalWakesOneSubscriberOfOneProcessAndEachRelayTheNext() {
        subscribe(first, "a");
        subscribe(first, "b");
        subscribe(second, "c");
        makeTrue();
        assertEquals(1, woken.size());
        for (int count = 2; count <= 3; count++) {
            assertTrue(woken.getLast().endsWith("+"), "others wait: " + woken);
            (woken.getLast().startsWith("c") ? second : first).add(watch, null);
            attend();
            assertEquals(count, woken.size());
        }
    }

    @Test
    void aSubscriberThatNoLongerWaitsIsPassedOverForOneInAnotherProcess() {
        subscribe(second, "c");
        nanosUntilTrue = 0;
        first.add(watch, _ -> false);
        attend();
        assertEquals(List.of("c"), woken);
    }

    @Test
    void subscribersThatDoNotActAreMadeUpForEverFaster() {
        IntStream.range(0, 20).forEach(_ -> subscribe(first, "a"));
        makeTrue();
        for (int expected : List.of(2, 4, 8, 16)) {
            now = Math.max(now, System.nanoTime()) + EventCounts.RECHECK_NANOS;
            first.attend(now);
            assertEquals(expected, woken.size());
        }
    }

    @Test
    void aConditionThatComesTrueWithTimeNeedsNoSignal() {
        nanosUntilTrue = 1000;
        subscribe(first, "a");
        assertEquals(1000, first.attend(now));
        now += 1000;
        nanosUntilTrue = 0;
        attend();
        assertEquals(List.of("a"), woken);
    }

    private void subscribe(WaitList list, String name) {
        list.add(watch, othersWait -> woken.add(name + (othersWait ? "+" : "")));
        attend();
    }

    private void makeTrue() {
        nanosUntilTrue = 0;
        waiting.signal();
        attend();
    }

    /** Twice, since one process may signal the other. */
    private void attend() {
        List.of(first, second, first, second).forEach(list -> list.attend(now));
    }
}

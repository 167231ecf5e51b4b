package io.pgas.internal.window;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.LocalCluster;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.internal.collective.Peers;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 10, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class PartLockTest {
    private static final int OUTAGE = 3;

    private final LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED);
    private final Route route = ((Cluster) cluster.rank(0)).route(0);
    private final long lock =
            cluster.rank(0).attach(LockHandler.segmentBytes(2)).pointer().bits();
    private final AtomicInteger failuresLeft = new AtomicInteger();
    private final PartLock steady = new PartLock(lock, 0, peers(() -> {}));

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void aLockWhoseReleaseWentUnansweredIsGivenBackWhenTheTargetReturns() {
        PartLock cutOff = new PartLock(lock, 1, peers(this::failDuringOutage));
        cutOff.acquire(true);
        failuresLeft.set(OUTAGE);
        assertThrows(RankUnavailableException.class, () -> cutOff.release(() -> {}));

        steady.acquire(true);
        assertEquals(-1, failuresLeft.get());
    }

    @Test
    void aWaiterThatGaveUpLeavesTheQueueWhenTheTargetReturns() {
        // Its request to enter is answered, and then the outage begins.
        AtomicInteger uses = new AtomicInteger();
        PartLock cutOff = new PartLock(lock, 1, peers(() -> {
            if (uses.getAndIncrement() > 0) {
                failDuringOutage();
            }
        }));
        steady.acquire(true);
        failuresLeft.set(OUTAGE);
        assertThrows(RankUnavailableException.class, () -> cutOff.acquire(true));
        steady.release(() -> {});

        steady.acquire(true);
        assertEquals(-1, failuresLeft.get());
    }

    @Test
    void aRankThatWasNotSeenInTheQueueCannotBeEvicted() {
        assertThrows(
                IllegalArgumentException.class,
                () -> route.call(LockHandler.ID, LockHandler.request(LockHandler.EVICT, lock, 0, 0)));
        steady.acquire(true);
    }

    private void failDuringOutage() {
        if (failuresLeft.getAndUpdate(left -> Math.max(left - 1, -1)) > 0) {
            throw new RankUnavailableException(0, Outcome.NOT_APPLIED, "did not answer");
        }
    }

    /** Returns peers of which none is absent or lost. */
    private Peers peers(Runnable beforeEachUse) {
        return (Peers)
                Proxy.newProxyInstance(Peers.class.getClassLoader(), new Class<?>[] {Peers.class}, (_, method, _) -> {
                    if (!method.getName().equals("route")) {
                        return null;
                    }
                    beforeEachUse.run();
                    return route;
                });
    }
}

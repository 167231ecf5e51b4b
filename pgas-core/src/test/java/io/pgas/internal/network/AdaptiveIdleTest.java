package io.pgas.internal.network;

import static io.pgas.internal.network.DutyCycle.TICK_NANOS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.network.DutyCycle.Work;
import io.pgas.internal.network.IdlePolicy.Rest;
import org.junit.jupiter.api.Test;

/** The policy by itself, on a clock that the test moves. */
class AdaptiveIdleTest {
    private static final long SPIN_NANOS = 100_000;
    private static final long CYCLE_NANOS = 10_000;

    private long now;
    private boolean parked;
    private boolean near;
    private boolean pipelining;

    private final AdaptiveIdle idle = new AdaptiveIdle(
            new AdaptiveIdle.Callers() {
                @Override
                public boolean anyParked() {
                    return parked;
                }

                @Override
                public boolean anyNear(long moment) {
                    return near;
                }

                @Override
                public boolean mayBePipelining() {
                    return pipelining;
                }
            },
            (since, extra) -> now - since < SPIN_NANOS + extra,
            () -> now);

    @Test
    void trafficEarnsABriefSpinAndChoresEarnNone() {
        wakeAfterASecond();
        assertEquals(Rest.NONE, cycle(Work.CHORES));
        assertEquals(CYCLE_NANOS, nanosUntilAsleep());

        wakeAfterASecond();
        assertEquals(Rest.NONE, cycle(Work.PAYLOADS));
        assertEquals(SPIN_NANOS + CYCLE_NANOS, nanosUntilAsleep());
    }

    @Test
    void aLongRunOfRequestsEarnsALongerSpinUpToABound() {
        wakeAfterASecond();
        for (int request = 0; request < 10_000; request++) {
            cycle(Work.REQUESTS);
        }
        assertEquals(SPIN_NANOS + AdaptiveIdle.MOST_EXTRA_SPIN_NANOS, nanosUntilAsleep());
    }

    @Test
    void aCallerAtWorkIsLeftAloneButForTheHousekeeping() {
        near = true;
        int cycles = 0;
        for (int tick = 0; tick < 40; tick++) {
            now += TICK_NANOS;
            if (idle.beforeCycle(now, false, true) == Rest.NONE) {
                cycles++;
                assertEquals(Rest.STAND_BY, idle.afterCycle(Work.CHORES));
            }
        }
        assertEquals(10, cycles);
    }

    @Test
    void theThreadNeverStandsByWhenAskedOrWhileACallerIsParked() {
        near = true;
        assertEquals(Rest.NONE, idle.beforeCycle(now, true, true));
        assertEquals(Rest.NONE, idle.afterCycle(Work.NONE));

        parked = true;
        assertEquals(Rest.NONE, idle.beforeCycle(now, false, true));
        assertEquals(Rest.NONE, idle.afterCycle(Work.CHORES));
    }

    @Test
    void aPeersRequestKeepsTheThreadFromStandingByForAWhile() {
        near = true;
        cycle(Work.REQUESTS);
        now += 9 * TICK_NANOS;
        assertEquals(Rest.NONE, idle.beforeCycle(now, false, true));
        assertEquals(Rest.ON_SOCKET, idle.afterCycle(Work.NONE));
        now += TICK_NANOS;
        assertEquals(Rest.STAND_BY, idle.beforeCycle(now, false, true));
    }

    @Test
    void theTickLengthensDuringBlockingCallsAndNotForAPipeliningCaller() {
        near = true;
        assertEquals(TICK_NANOS, idle.standByNanos());
        now += 64 * TICK_NANOS;
        idle.beforeCycle(now, false, true);
        assertEquals(4 * TICK_NANOS, idle.standByNanos());
        now += 1000 * TICK_NANOS;
        assertEquals(8 * TICK_NANOS, idle.standByNanos());

        pipelining = true;
        idle.beforeCycle(now, false, true);
        assertEquals(TICK_NANOS, idle.standByNanos());
    }

    private void wakeAfterASecond() {
        now += 1000 * TICK_NANOS;
        idle.onRested(Rest.ON_SOCKET);
    }

    private Rest cycle(Work work) {
        now += CYCLE_NANOS;
        assertEquals(Rest.NONE, idle.beforeCycle(now, false, false));
        return idle.afterCycle(work);
    }

    private long nanosUntilAsleep() {
        long start = now;
        while (cycle(Work.NONE) != Rest.ON_SOCKET) {
            assertTrue(now - start < 1000 * TICK_NANOS, "the thread spins for ever");
        }
        return now - start;
    }
}

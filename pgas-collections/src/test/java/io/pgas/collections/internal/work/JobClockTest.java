package io.pgas.collections.internal.work;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobClockTest {
    private static final int KIND = WorkKind.INSTANCE.poolKind();
    private static final long DAY = 86_400_000;

    private final ArrayWorld world = new ArrayWorld(1, 64);
    private final long token = world.join(-1).pools(0).create(KIND).token();
    private long date = 20_000 * DAY;
    private long uptime = 10 * DAY;

    @ParameterizedTest
    @ValueSource(longs = {1000, 400 * DAY})
    void aDelayEndsAtItsDateAfterARebootWhateverTheNewClockReads(long newUptime) {
        onBoot(1).submit(new byte[1], 3 * DAY);

        date += DAY;
        uptime = newUptime;
        LeasedJobs jobs = onBoot(3);
        assertNull(jobs.claim(1));
        date += 100 * DAY;
        uptime += 2 * DAY - 1;
        assertNull(jobs.claim(1), "within a boot the date plays no part");
        uptime += 3;
        assertNotNull(jobs.claim(1));
    }

    private LeasedJobs onBoot(long boot) {
        Participant process = world.join(-1);
        var _ = process.heap(0).attachment(LeaseClock.class, _ -> () -> uptime);
        var _ = process.heap(0).attachment(JobClock.Host.class, _ -> new JobClock.Host(boot, () -> date));
        return new LeasedJobs(process.pools(0).open(token, KIND), process.heap(0));
    }
}

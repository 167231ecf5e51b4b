package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.linux.BootClock;
import io.pgas.internal.linux.CoarseDate;
import java.io.IOException;

/**
 * The kernel's clocks. An exact reading waits for all earlier loads, which costs a lookup in a large map much of its speed. So the
 * upper bound is renewed only when the date's second has changed, which is read without that wait.
 */
final class HostClocks implements Clocks {
    /** A second, and the kernel's tick by which the coarse date lags. */
    private static final long MOST_MILLIS_PER_SECOND = 1100;

    /** Apart, so that a process that never asks the time reads no file. */
    private static final class Boot {
        static final BootClock CLOCK = new BootClock();
    }

    private record Bound(long second, long sinceBoot) {}

    /** Not synchronized: a race only makes this immutable value twice. */
    private Bound bound = new Bound(Long.MIN_VALUE, 0);

    /** Zero until it is first needed. A race only reads it twice. */
    private volatile long bootId;

    @Override
    public long bootId() {
        if (bootId == 0) {
            try {
                bootId = FileIdentity.boot();
            } catch (IOException failure) {
                throw new PgasException(
                        "cannot read the id of this host's boot, which expiry is timed by: " + failure, failure);
            }
        }
        return bootId;
    }

    @Override
    public long sinceBoot() {
        return Boot.CLOCK.nanos() / 1_000_000;
    }

    @Override
    public long sinceBootAtMost() {
        Bound known = bound;
        long second = CoarseDate.seconds();
        if (second != known.second) {
            known = new Bound(second, sinceBoot() + MOST_MILLIS_PER_SECOND);
            bound = known;
        }
        return known.sinceBoot;
    }

    @Override
    public long date() {
        return System.currentTimeMillis();
    }
}

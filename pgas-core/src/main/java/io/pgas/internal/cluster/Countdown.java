package io.pgas.internal.cluster;

import java.util.function.LongSupplier;

/** A timeout that stands still while this process is stopped, provided that it is asked at least once a second otherwise. */
public final class Countdown {
    private static final long LONGEST_COUNTED_NANOS = 1_000_000_000;

    private final LongSupplier clock;
    private long nanosLeft;
    private long last;

    public Countdown(long nanos, LongSupplier clock) {
        this.clock = clock;
        this.nanosLeft = nanos;
        this.last = clock.getAsLong();
    }

    public boolean hasTimeLeft() {
        long now = clock.getAsLong();
        nanosLeft -= Math.min(now - last, LONGEST_COUNTED_NANOS);
        last = now;
        return nanosLeft > 0;
    }
}

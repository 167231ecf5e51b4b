package io.pgas.internal.network;

import static io.pgas.internal.network.DutyCycle.TICK_NANOS;

import io.pgas.internal.network.DutyCycle.Work;
import java.util.function.LongSupplier;

/**
 * The idle policy of a progress thread that shares its cores with the application. After traffic it spins briefly, and then sleeps
 * on the socket. While a caller is at work and no peer has asked for anything lately, it stands by on a timer instead, which
 * lengthens during a run of blocking calls.
 */
final class AdaptiveIdle implements IdlePolicy {
    /** Sleeping through a short stall costs wake-ups on both sides, each slow enough to send the other side to sleep. */
    static final long MOST_EXTRA_SPIN_NANOS = 400_000;

    /** After a long run of requests the thread spins on for this fraction of it. */
    private static final int EXTRA_SPIN_DIVISOR = 8;

    /** A peer that has asked for something this recently is likely to ask again. */
    private static final long RECENT_REQUEST_NANOS = 10_000_000;

    /** However busy the callers are, the transport needs its housekeeping this often. */
    private static final long LONGEST_ABSENCE_NANOS = 4 * TICK_NANOS;

    /** A tick takes a core from a spinning thread, so during a long run of blocking calls it waits for this fraction of the run. */
    private static final int TICK_DIVISOR = 16;

    private static final long LONGEST_TICK_NANOS = 8 * TICK_NANOS;

    /** What the application's threads are doing. */
    interface Callers {
        boolean anyParked();

        /** Tells whether one is stepping the endpoint, or is likely to be again in a moment. */
        boolean anyNear(long now);

        /** Tells whether one has long been doing little else than wait for requests, which it serves itself meanwhile. */
        default boolean serveRequests(long now) {
            return false;
        }

        /** Tells whether operations have been started that nobody waits for yet. */
        boolean mayBePipelining();
    }

    @FunctionalInterface
    interface Spin {
        /** Does what {@link io.pgas.internal.memory.Spinner#spin(long, long)} does. */
        boolean spin(long since, long extraNanos);
    }

    private final Callers callers;
    private final Spin spinner;
    private final LongSupplier clock;
    private boolean asked;
    private boolean leftToCaller;
    private long lastCycle;
    private long lastWork;
    private long lastRequest;
    private long awakeSince;
    private long callingSince;

    AdaptiveIdle(Callers callers, Spin spinner, LongSupplier clock) {
        this.callers = callers;
        this.spinner = spinner;
        this.clock = clock;
        long now = clock.getAsLong();
        lastCycle = now;
        lastWork = now;
        lastRequest = now - RECENT_REQUEST_NANOS;
        awakeSince = now;
        callingSince = now;
    }

    @Override
    public boolean callersStep() {
        return true;
    }

    @Override
    public Rest beforeCycle(long now, boolean asked, boolean callerStepped) {
        this.asked = asked;
        leftToCaller = callerStepped && !asked;
        if (!isOnlyCalling(now)) {
            callingSince = now;
        }
        if (mayStandBy(now) && callers.anyNear(now) && now - lastCycle < LONGEST_ABSENCE_NANOS) {
            // A step would hold the caller up, and take its replies.
            return Rest.STAND_BY;
        }
        lastCycle = now;
        return Rest.NONE;
    }

    @Override
    public Rest afterCycle(Work work) {
        if (work == Work.REQUESTS) {
            lastRequest = lastCycle;
        }
        // Keep-alives and housekeeping are seldom followed by more, so they earn no spinning.
        if (asked || work == Work.REQUESTS || work == Work.PAYLOADS) {
            lastWork = clock.getAsLong();
        }
        if (mayStandBy(lastCycle)) {
            return Rest.STAND_BY;
        }
        long extraSpin = Math.clamp((lastWork - awakeSince) / EXTRA_SPIN_DIVISOR, 0, MOST_EXTRA_SPIN_NANOS);
        return work != Work.NONE || spinner.spin(lastWork, extraSpin) ? Rest.NONE : Rest.ON_SOCKET;
    }

    @Override
    public long standByNanos() {
        return Math.clamp((clock.getAsLong() - callingSince) / TICK_DIVISOR, TICK_NANOS, LONGEST_TICK_NANOS);
    }

    @Override
    public void onRested(Rest rest) {
        awakeSince = clock.getAsLong();
        if (rest == Rest.ON_SOCKET && awakeSince - lastCycle > TICK_NANOS) {
            callingSince = awakeSince;
        }
    }

    private boolean mayStandBy(long now) {
        return leftToCaller
                && !callers.anyParked()
                && (now - lastRequest >= RECENT_REQUEST_NANOS || callers.serveRequests(now));
    }

    /** Tells whether the application is making blocking calls, and neither it nor a peer leaves work for this thread. */
    private boolean isOnlyCalling(long now) {
        return (callers.anyNear(now) || callers.anyParked())
                && now - lastRequest >= RECENT_REQUEST_NANOS
                && !callers.mayBePipelining();
    }
}

package io.pgas.collections.sim;

import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** Simulated time, in nanoseconds. Events run one at a time, those of one moment in the order of their scheduling. */
final class Timeline {
    static final long MICROSECOND = 1000;
    static final long MILLISECOND = 1000 * MICROSECOND;
    static final long SECOND = 1000 * MILLISECOND;

    /** Far more than any run needs, so that a livelock fails instead of hanging. */
    private static final long MOST_EVENTS = 5_000_000;

    private record Event(long moment, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return moment != other.moment ? Long.compare(moment, other.moment) : Long.compare(number, other.number);
        }
    }

    private final Queue<Event> events = new PriorityQueue<>();
    private long now;
    private long scheduled;

    Timeline() {
        Violation.forgetFirst();
    }

    long now() {
        return now;
    }

    void after(long nanos, Runnable action) {
        Violation.unless(++scheduled < MOST_EVENTS, "progress: the cluster is busy without end");
        events.add(new Event(now + nanos, scheduled, action));
    }

    void runFor(long nanos) {
        runUntil(() -> false, nanos);
    }

    /** Runs events until the condition holds, for at most {@code nanos}, and tells whether it does. */
    boolean runUntil(BooleanSupplier condition, long nanos) {
        long end = now + nanos;
        while (!condition.getAsBoolean()) {
            if (events.isEmpty() || events.element().moment > end) {
                now = end;
                return false;
            }
            Event event = events.remove();
            now = event.moment;
            try {
                event.action.run();
            } finally {
                Violation.throwFirst();
            }
        }
        return true;
    }
}

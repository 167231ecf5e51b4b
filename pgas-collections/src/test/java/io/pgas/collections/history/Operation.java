package io.pgas.collections.history;

import io.pgas.RouteKind;
import io.pgas.collections.model.Call;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A call that was made between two readings of the host's monotonic clock. */
record Operation(RouteKind route, Call call, long start, long end, long result) {
    /** The end of a call whose caller died in it. It may take effect at any time after its start, or never. */
    static final long NEVER = Long.MAX_VALUE;

    /** The start or the end of an operation. */
    record Event(long time, boolean isEnd, Operation operation) {}

    /** Puts a history's events in order. Operations that touch count as overlapping. */
    static List<Event> eventsOf(List<Operation> history) {
        List<Event> events = new ArrayList<>();
        for (Operation operation : history) {
            events.add(new Event(operation.start, false, operation));
            if (operation.hasReturned()) {
                events.add(new Event(operation.end, true, operation));
            }
        }
        events.sort(Comparator.comparingLong(Event::time).thenComparing(Event::isEnd));
        return events;
    }

    boolean hasReturned() {
        return end != NEVER;
    }

    boolean allows(long modelsResult) {
        return !hasReturned() || result == modelsResult;
    }

    @Override
    public String toString() {
        return route + " " + call + " from " + start + (hasReturned() ? " to " + end + " gave " + result : " on");
    }
}

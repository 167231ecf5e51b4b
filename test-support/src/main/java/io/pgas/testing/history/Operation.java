package io.pgas.testing.history;

import io.pgas.RouteKind;
import io.pgas.testing.model.Call;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A call that was made between two readings of the host's monotonic clock. */
public record Operation(RouteKind route, Call call, long start, long end, long result) {
    /** The end of a call whose caller died in it, or was told that its outcome is unknown. It may take effect at any time after its start, or never. */
    public static final long NEVER = Long.MAX_VALUE;

    /** The start or the end of an operation. */
    public record Event(long time, boolean isEnd, Operation operation) {}

    /** Puts a history's events in order. Operations that touch count as overlapping. */
    public static List<Event> eventsOf(List<Operation> history) {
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

    public boolean hasReturned() {
        return end != NEVER;
    }

    public boolean allows(long modelsResult) {
        return !hasReturned() || result == modelsResult;
    }

    @Override
    public String toString() {
        return route + " " + call + " from " + start + (hasReturned() ? " to " + end + " gave " + result : " on");
    }
}

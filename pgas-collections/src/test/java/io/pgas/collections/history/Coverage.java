package io.pgas.collections.history;

import io.pgas.RouteKind;
import io.pgas.testing.history.Operation;
import io.pgas.testing.history.Operation.Event;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What some histories put to the test. One without overlaps would be linearizable on any sequential structure. */
final class Coverage {
    private static final int PAIRS_OF_ROUTES = 3;

    private final Map<Set<RouteKind>, Long> overlaps = new LinkedHashMap<>();
    private final Map<RouteKind, Long> deaths = new EnumMap<>(RouteKind.class);
    private long calls;

    void add(List<Operation> history) {
        calls += history.size();
        List<Operation> open = new ArrayList<>();
        for (Event event : Operation.eventsOf(history)) {
            Operation operation = event.operation();
            if (!operation.hasReturned()) {
                deaths.merge(operation.route(), 1L, Long::sum);
            } else if (event.isEnd()) {
                open.remove(operation);
            } else {
                for (Operation other : open) {
                    if (other.route() != operation.route()) {
                        overlaps.merge(EnumSet.of(other.route(), operation.route()), 1L, Long::sum);
                    }
                }
                open.add(operation);
            }
        }
    }

    /** Tells whether completed calls by every two routes have overlapped, and a caller has died in a call. */
    boolean isEnough() {
        return overlaps.size() == PAIRS_OF_ROUTES && !deaths.isEmpty();
    }

    @Override
    public String toString() {
        return calls + " calls; overlapping pairs " + overlaps + "; killed in a call " + deaths;
    }
}

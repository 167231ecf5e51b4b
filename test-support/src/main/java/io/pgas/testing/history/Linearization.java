package io.pgas.testing.history;

import io.pgas.testing.history.Operation.Event;
import io.pgas.testing.model.Model;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Searches for an order of a history's operations that respects real time and gives the model's results.
 *
 * <p>This is Lowe's just-in-time linearization (2017), breadth first. It goes through the events once, and keeps every way
 * to explain them so far. An operation is applied only when it, or one that overlaps it, ends. The search is complete, and
 * its cost is linear in the history's length. Lincheck's verifier has no place for a call that never returns.
 */
public final class Linearization {
    /** A state of the model, and a bit for each open operation that it already includes. */
    private record Way(List<Long> state, long early) {}

    private final Model model;

    /** By their bits. A bit that is free has null. */
    private final List<@Nullable Operation> open = new ArrayList<>();

    private Set<Way> ways;

    private Linearization(Model model) {
        this.model = model;
        this.ways = Set.of(new Way(model.newState(), 0));
    }

    /** Describes the first result that no order explains, if there is one. */
    public static Optional<String> findViolation(Model model, List<Operation> history) {
        Linearization search = new Linearization(model);
        for (Event event : Operation.eventsOf(history)) {
            if (!event.isEnd()) {
                search.start(event.operation());
            } else if (!search.end(search.open.indexOf(event.operation()))) {
                return Optional.of("no order explains " + event.operation() + "\nopen then: " + search.open
                        + "\npossible before it: " + search.ways);
            }
        }
        return Optional.empty();
    }

    private void start(Operation operation) {
        if (open.contains(null)) {
            open.set(open.indexOf(null), operation);
        } else if (open.size() < Long.SIZE) {
            open.add(operation);
        } else {
            throw new IllegalArgumentException("more than " + Long.SIZE + " operations overlap");
        }
    }

    private boolean end(int ended) {
        Set<Way> next = new HashSet<>();
        Set<Way> seen = new HashSet<>(ways);
        Deque<Way> unfinished = new ArrayDeque<>(ways);
        while (!unfinished.isEmpty()) {
            Way way = unfinished.pop();
            if ((way.early() & (1L << ended)) != 0) {
                next.add(new Way(way.state(), way.early() ^ (1L << ended)));
                continue;
            }
            for (int bit = 0; bit < open.size(); bit++) {
                Way longer = extend(way, bit);
                if (longer != null && seen.add(longer)) {
                    unfinished.push(longer);
                }
            }
        }
        if (next.isEmpty()) {
            return false;
        }
        ways = next;
        open.set(ended, null);
        return true;
    }

    /** Returns null if no operation with that bit can come next. */
    private @Nullable Way extend(Way way, int bit) {
        Operation operation = open.get(bit);
        if (operation == null || (way.early() & (1L << bit)) != 0) {
            return null;
        }
        List<Long> state = new ArrayList<>(way.state());
        return operation.allows(model.apply(state, operation.call()))
                ? new Way(state, way.early() | (1L << bit))
                : null;
    }
}

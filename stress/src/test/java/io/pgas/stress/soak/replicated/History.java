package io.pgas.stress.soak.replicated;

import io.pgas.RouteKind;
import io.pgas.testing.history.Journal;
import io.pgas.testing.history.Linearization;
import io.pgas.testing.history.Operation;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What all clients, living and dead, had recorded at one moment. */
final class History {
    private static final Set<Verb> READS = EnumSet.of(Verb.GET, Verb.PEEK, Verb.CONTENTS);

    private final Map<Integer, List<Operation>> byObject = new TreeMap<>();

    private History() {}

    /** Returns the start of the paths of one client's journals. */
    static String journalPrefix(Path directory, RouteKind route, String client) {
        return directory.resolve(route.name() + "-" + client).toString();
    }

    /** Reads the journals, which may still be growing, up to a time before they were listed. */
    static History read(long cutoff, List<Path> journals) {
        History history = new History();
        for (Path file : journals) {
            RouteKind route = RouteKind.valueOf(file.getFileName().toString().replaceFirst("-.*", ""));
            try (Journal journal = new Journal(file)) {
                journal.operations(route).forEach(operation -> history.add(operation, cutoff));
            }
        }
        return history;
    }

    /** Describes the first object whose calls no order explains. */
    Optional<String> findViolation() {
        return byObject.entrySet().stream()
                .flatMap(object -> findViolation(object.getKey(), object.getValue()).stream())
                .findFirst();
    }

    /** Returns every call on an object, for whoever has to explain a violation. */
    private static String listing(List<Operation> operations) {
        return operations.stream()
                .sorted(Comparator.comparingLong(Operation::start))
                .map(Operation::toString)
                .collect(Collectors.joining("\n"));
    }

    @Override
    public String toString() {
        Map<String, Long> counts =
                operations().collect(Collectors.groupingBy(History::describe, TreeMap::new, Collectors.counting()));
        return byObject.size() + " objects, " + counts;
    }

    private void add(Operation operation, long cutoff) {
        Call call = operation.call();
        // A later result may come from a write that its journal did not yet have when that was read.
        long end = operation.end() <= cutoff ? operation.end() : Operation.NEVER;
        if (operation.start() <= cutoff && (end != Operation.NEVER || !READS.contains(call.verb()))) {
            Call alone = new Call(call.verb(), 0, call.value(), call.expected());
            byObject.computeIfAbsent(call.key(), _ -> new ArrayList<>())
                    .add(new Operation(operation.route(), alone, operation.start(), end, operation.result()));
        }
    }

    private Stream<Operation> operations() {
        return byObject.values().stream().flatMap(List::stream);
    }

    private static Optional<String> findViolation(int object, List<Operation> operations) {
        Subject subject = Subject.of(object);
        return Linearization.findViolation(subject.model(), operations)
                .map(violation ->
                        subject + " " + object + ": " + violation + "\nall its calls:\n" + listing(operations));
    }

    private static String describe(Operation operation) {
        return !operation.hasReturned()
                ? "updates in doubt"
                : operation.route() + (READS.contains(operation.call().verb()) ? " reads" : " updates");
    }
}

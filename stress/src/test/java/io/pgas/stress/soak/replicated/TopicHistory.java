package io.pgas.stress.soak.replicated;

import static java.util.stream.Collectors.groupingBy;

import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the clients, living and dead, published and heard. Each must have heard every message from its subscription on, once, and all in
 * one order that agrees with real time. A message is the time at which its publishing began, by the machine's monotonic clock.
 */
final class TopicHistory {
    enum Kind {
        SUBSCRIBED,
        PUBLISHED,
        HEARD,
        MISSED
    }

    /** What had happened by that time in one life of a client. */
    record Note(Kind kind, long subscriber, long message, long time) {}

    private final Collection<List<Note>> subscribers;
    private final Map<Long, Long> acknowledgedAt = new HashMap<>();

    TopicHistory(List<Path> journals) {
        List<Note> notes = Records.TOPIC.read(
                journals, in -> new Note(Kind.values()[(int) in.getLong()], in.getLong(), in.getLong(), in.getLong()));
        subscribers = notes.stream().collect(groupingBy(Note::subscriber)).values();
        only(Kind.PUBLISHED, notes).forEach(note -> acknowledgedAt.put(note.message, note.time));
    }

    @SuppressWarnings("EnumOrdinal")
    static void append(String journals, Note note) {
        Records.TOPIC.append(journals, note.kind.ordinal(), note.subscriber, note.message, note.time);
    }

    Optional<String> findViolation() {
        Map<Long, Long> successors = new HashMap<>();
        return subscribers.stream()
                .flatMap(notes -> findViolation(notes, successors).stream())
                .map(fault -> "a topic's subscriber " + fault)
                .findFirst();
    }

    @Override
    public String toString() {
        return acknowledgedAt.size() + " messages to " + subscribers.size() + " subscribers";
    }

    private Optional<String> findViolation(List<Note> notes, Map<Long, Long> successors) {
        Set<Long> heard = new HashSet<>();
        Note previous = null;
        long newest = Long.MIN_VALUE;
        for (Note note : only(Kind.HEARD, notes)) {
            if (!heard.add(note.message)) {
                return Optional.of("heard a message twice: " + note);
            }
            if (acknowledgedAt.getOrDefault(note.message, Long.MAX_VALUE) < newest) {
                return Optional.of("heard a message after a later one: " + note);
            }
            if (previous != null && successors.computeIfAbsent(previous.message, _ -> note.message) != note.message) {
                return Optional.of("heard another sequence than the others: " + previous + " and " + note);
            }
            previous = note;
            newest = Math.max(newest, note.message);
        }
        long from = only(Kind.SUBSCRIBED, notes).stream()
                .mapToLong(Note::time)
                .min()
                .orElse(Long.MAX_VALUE);
        for (Map.Entry<Long, Long> published : acknowledgedAt.entrySet()) {
            if (published.getKey() > from && published.getValue() < newest && !heard.contains(published.getKey())) {
                return Optional.of("never heard " + published.getKey() + ": " + notes.getFirst());
            }
        }
        return only(Kind.MISSED, notes).stream().findFirst().map(note -> "was told of a gap: " + note);
    }

    private static List<Note> only(Kind kind, List<Note> notes) {
        return notes.stream().filter(note -> note.kind == kind).toList();
    }
}

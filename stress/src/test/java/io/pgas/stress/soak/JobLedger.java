package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Judges what the clients have printed about jobs, once the queue is empty. A client prints a line before a call and another
 * after it, so a call that was cut off by a fault or a kill is known to be in doubt.
 */
final class JobLedger {
    static final String PREFIX = "job";

    /** A line is the prefix, one of these, the job, and for the last four the attempt. */
    enum Event {
        SUBMITTING,
        SUBMITTED,
        NOT_SUBMITTED,
        DROPPED,
        ACKNOWLEDGING,
        ACKNOWLEDGED,
        STALE;

        void print(String subject) {
            IO.println(PREFIX + " " + name().toLowerCase(Locale.ROOT) + " " + subject);
        }
    }

    private static final class Job {
        final Set<Event> submission = new HashSet<>();
        final TreeMap<Integer, Event> lastOfEachAttempt = new TreeMap<>();
    }

    private final Map<String, Job> jobs = new HashMap<>();

    private JobLedger() {}

    /** Checks the words of each line after the prefix, each client's in order, and returns a summary. */
    static String check(Stream<String[]> lines) {
        JobLedger ledger = new JobLedger();
        lines.forEach(ledger::read);
        ledger.jobs.forEach(JobLedger::judge);
        long finished = ledger.count(Event.ACKNOWLEDGED);
        assertTrue(finished > 0, "no job was finished");
        return ledger.jobs.size() + " jobs: " + finished + " acknowledged, " + ledger.count(Event.ACKNOWLEDGING)
                + " acknowledgements in doubt, " + ledger.count(Event.DROPPED) + " claims dropped, "
                + ledger.count(Event.STALE) + " stale";
    }

    private void read(String[] words) {
        Event event = Event.valueOf(words[0].toUpperCase(Locale.ROOT));
        Job job = jobs.computeIfAbsent(words[1], _ -> new Job());
        if (words.length == 2) {
            job.submission.add(event);
            return;
        }
        Event before = job.lastOfEachAttempt.put(Integer.valueOf(words[2]), event);
        boolean isDelivery = event == Event.DROPPED || event == Event.ACKNOWLEDGING;
        assertTrue(before == (isDelivery ? null : Event.ACKNOWLEDGING), () -> "delivered twice: " + List.of(words));
    }

    private static void judge(String name, Job job) {
        if (job.lastOfEachAttempt.isEmpty()) {
            assertFalse(job.submission.contains(Event.SUBMITTED), () -> "lost: " + name);
            return;
        }
        assertTrue(
                job.submission.contains(Event.SUBMITTING) && !job.submission.contains(Event.NOT_SUBMITTED),
                () -> "invented: " + name);
        Map.Entry<Integer, Event> last = job.lastOfEachAttempt.lastEntry();
        assertFalse(
                job.lastOfEachAttempt.headMap(last.getKey()).containsValue(Event.ACKNOWLEDGED),
                () -> "back after its acknowledgement: " + name + " " + job.lastOfEachAttempt);
        assertTrue(
                last.getValue() == Event.ACKNOWLEDGED || last.getValue() == Event.ACKNOWLEDGING,
                () -> "lost: " + name + " " + job.lastOfEachAttempt);
    }

    private long count(Event event) {
        return jobs.values().stream()
                .flatMap(job -> job.lastOfEachAttempt.values().stream())
                .filter(event::equals)
                .count();
    }
}

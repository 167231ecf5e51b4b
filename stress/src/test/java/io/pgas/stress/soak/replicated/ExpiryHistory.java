package io.pgas.stress.soak.replicated;

import static java.util.stream.Collectors.groupingBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The answered calls on entries that are written once and expire: half of them a lifetime after the write, and half after their last
 * use. None may go early, stay late, or return.
 */
final class ExpiryHistory {
    /** Longer than a failover, and shorter than many faults. */
    static final Duration LIFETIME = Duration.ofSeconds(3);

    /** A failover between hosts carries the time over by the date, to within a tenth of a second. */
    private static final long TOLERANCE_NANOS = Duration.ofMillis(250).toNanos();

    enum Outcome {
        WRITTEN,
        PRESENT,
        ABSENT
    }

    /** Its times are by the machine's monotonic clock. */
    record Call(long key, Outcome outcome, long start, long end) {}

    private final List<Call> calls;

    ExpiryHistory(List<Path> journals) {
        calls = Records.EXPIRY.read(
                journals,
                in -> new Call(in.getLong(), Outcome.values()[(int) in.getLong()], in.getLong(), in.getLong()));
    }

    static boolean hasOwnLifetime(long key) {
        return key % 2 == 0;
    }

    @SuppressWarnings("EnumOrdinal")
    static void append(String journals, Call call) {
        Records.EXPIRY.append(journals, call.key, call.outcome.ordinal(), call.start, call.end);
    }

    Optional<String> findViolation() {
        return calls.stream().collect(groupingBy(Call::key)).values().stream()
                .flatMap(ofOneKey -> findViolation(ofOneKey).stream())
                .findFirst();
    }

    @Override
    public String toString() {
        return calls.size() + " calls on expiring entries";
    }

    private static Optional<String> findViolation(List<Call> calls) {
        List<Call> sightings =
                calls.stream().filter(call -> call.outcome != Outcome.ABSENT).toList();
        long existedBy = sightings.stream().mapToLong(Call::end).min().orElse(Long.MAX_VALUE);
        for (Call call : calls) {
            for (Call sighting : sightings) {
                String fault = call.start > existedBy ? faultOf(call, sighting) : null;
                if (fault != null) {
                    return Optional.of("an expiring entry " + fault + ": " + call + " and " + sighting);
                }
            }
        }
        return Optional.empty();
    }

    /** Compares a call that began after the entry was written with one that wrote or saw it. */
    private static String faultOf(Call call, Call sighting) {
        if (call.outcome != Outcome.ABSENT) {
            // A read that was never answered may have renewed the other entries.
            boolean isLate =
                    hasOwnLifetime(call.key) && call.start - sighting.end > LIFETIME.toNanos() + TOLERANCE_NANOS;
            return isLate ? "stayed late" : null;
        }
        if (call.end < sighting.start) {
            return "returned";
        }
        boolean startsALifetime = sighting.outcome == Outcome.WRITTEN || !hasOwnLifetime(call.key);
        return startsALifetime && call.end - sighting.start < LIFETIME.toNanos() - TOLERANCE_NANOS
                ? "went early"
                : null;
    }
}

package io.pgas.stress.soak.replicated;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** When the clients, living and dead, relied on their locks. In the order of their tokens, a lock's holds must follow each other. */
final class LockHistory {
    /** A client had been granted a lock by one time, and found it still held after another, by the machine's monotonic clock. */
    record Hold(long lock, long token, long from, long until) {}

    private final List<Hold> holds;

    LockHistory(List<Path> journals) {
        holds = Records.LOCKS.read(journals, in -> new Hold(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        holds.sort(Comparator.comparingLong(Hold::lock)
                .thenComparingLong(Hold::token)
                .thenComparingLong(Hold::until));
    }

    static void append(String journals, Hold hold) {
        Records.LOCKS.append(journals, hold.lock, hold.token, hold.from, hold.until);
    }

    Optional<String> findViolation() {
        for (int index = 1; index < holds.size(); index++) {
            Hold earlier = holds.get(index - 1);
            Hold later = holds.get(index);
            boolean isSound = earlier.token == later.token ? earlier.from == later.from : earlier.until < later.from;
            if (earlier.lock == later.lock && !isSound) {
                return Optional.of("a lock had two holders, or its token did not rise: " + earlier + " and " + later);
            }
        }
        return Optional.empty();
    }

    @Override
    public String toString() {
        return holds.stream().mapToLong(Hold::token).distinct().count() + " grants of locks";
    }
}

package io.pgas.stress.soak.replicated;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** When the clients, living and dead, relied on their locks. In the order of their tokens, a lock's holds must follow each other. */
final class LockHistory {
    private static final int RECORD_BYTES = 4 * Long.BYTES;

    /** A client had been granted a lock by one time, and found it still held after another, by the machine's monotonic clock. */
    record Hold(long lock, long token, long from, long until) {}

    private final List<Hold> holds = new ArrayList<>();

    private LockHistory() {}

    static void append(Path journal, Hold hold) {
        ByteBuffer bytes = ByteBuffer.allocate(RECORD_BYTES);
        bytes.putLong(hold.lock).putLong(hold.token).putLong(hold.from).putLong(hold.until);
        try {
            Files.write(journal, bytes.array(), CREATE, APPEND);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Reads the journals, which may still be growing. */
    static LockHistory read(List<Path> journals) {
        LockHistory history = new LockHistory();
        try {
            for (Path journal : journals) {
                ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(journal));
                while (in.remaining() >= RECORD_BYTES) {
                    history.holds.add(new Hold(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        history.holds.sort(Comparator.comparingLong(Hold::lock)
                .thenComparingLong(Hold::token)
                .thenComparingLong(Hold::until));
        return history;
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

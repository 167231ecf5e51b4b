package io.pgas.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** What a process has written to one stream, read as it comes so that the process never blocks on a full pipe. */
final class Lines {
    private final List<String> lines = new ArrayList<>();
    private int consumed;
    private boolean ended;

    static Lines collect(String name, BufferedReader reader) {
        Lines lines = new Lines();
        Thread.ofPlatform().daemon().name(name).start(() -> lines.drain(reader));
        return lines;
    }

    synchronized List<String> all() {
        return List.copyOf(lines);
    }

    /** Consumes lines up to the first that matches. Empty if the stream or the time ends first. */
    synchronized Optional<String> awaitNext(Predicate<String> wanted, Duration timeout) {
        boolean found = await(() -> consumeUpTo(wanted), timeout);
        return found ? Optional.of(lines.get(consumed - 1)) : Optional.empty();
    }

    synchronized void awaitEnd(Duration timeout) {
        await(() -> ended, timeout);
    }

    private boolean consumeUpTo(Predicate<String> wanted) {
        while (consumed < lines.size()) {
            if (wanted.test(lines.get(consumed++))) {
                return true;
            }
        }
        return false;
    }

    private boolean await(BooleanSupplier condition, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            long remaining = deadline - System.nanoTime();
            if (ended || remaining <= 0) {
                return false;
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, remaining);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
        return true;
    }

    private void drain(BufferedReader reader) {
        try (reader) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                add(line);
            }
        } catch (IOException failure) {
            add("(the rest could not be read: " + failure + ")");
        }
        synchronized (this) {
            ended = true;
            notifyAll();
        }
    }

    private synchronized void add(String line) {
        lines.add(line);
        notifyAll();
    }
}

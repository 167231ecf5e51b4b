package io.pgas.collections.internal.work;

import io.pgas.PgasException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel's monotonic clock, which setting the date does not move.
 *
 * @param namespaceNanos what this process's time namespace adds to it, and another container's may not
 */
record HostClock(long namespaceNanos) implements LeaseClock {
    private static final Path OFFSETS = Path.of("/proc/self/timens_offsets");
    private static final Pattern MONOTONIC = Pattern.compile("(?m)^(?:monotonic|1) +(-?\\d+) +(\\d+)");

    static HostClock read() {
        try {
            return parse(Files.exists(OFFSETS) ? Files.readString(OFFSETS) : "");
        } catch (IOException failure) {
            throw new PgasException("cannot read " + OFFSETS + ", which leases are timed by: " + failure, failure);
        }
    }

    static HostClock parse(String offsets) {
        Matcher offset = MONOTONIC.matcher(offsets);
        if (!offset.find()) {
            return new HostClock(0);
        }
        return new HostClock(Duration.ofSeconds(Long.parseLong(offset.group(1)), Long.parseLong(offset.group(2)))
                .toNanos());
    }

    @Override
    public long millis() {
        return Math.floorDiv(System.nanoTime() - namespaceNanos, 1_000_000);
    }
}

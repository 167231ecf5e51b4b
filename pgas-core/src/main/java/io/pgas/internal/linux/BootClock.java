package io.pgas.internal.linux;

import io.pgas.PgasException;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The time since this host booted, the same in all its processes. Unlike {@link System#nanoTime} it goes on while the host is
 * suspended, and what a container's time namespace adds is taken off.
 */
public final class BootClock {
    private static final int CLOCK_BOOTTIME = 7;
    private static final Path OFFSETS = Path.of("/proc/self/timens_offsets");

    @SuppressWarnings("restricted")
    private static final MethodHandle CLOCK_GETTIME = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
                    FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT, ValueLayout.ADDRESS),
                    Linker.Option.critical(true));

    private final long namespaceNanos;

    public BootClock() {
        try {
            Matcher offset = Pattern.compile("(?m)^(?:boottime|7) +(-?\\d+) +(\\d+)")
                    .matcher(Files.exists(OFFSETS) ? Files.readString(OFFSETS) : "");
            namespaceNanos = offset.find()
                    ? Duration.ofSeconds(Long.parseLong(offset.group(1)), Long.parseLong(offset.group(2)))
                            .toNanos()
                    : 0;
        } catch (IOException failure) {
            throw new PgasException("cannot read " + OFFSETS + ", which leases are timed by: " + failure, failure);
        }
    }

    public long nanos() {
        long[] time = new long[2];
        try {
            var _ = (int) CLOCK_GETTIME.invokeExact(CLOCK_BOOTTIME, MemorySegment.ofArray(time));
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        return time[0] * 1_000_000_000 + time[1] - namespaceNanos;
    }
}

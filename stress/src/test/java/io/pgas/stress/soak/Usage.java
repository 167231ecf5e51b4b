package io.pgas.stress.soak;

import io.pgas.Pgas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a process holds. */
record Usage(long threads, long descriptors, long javaHeapKib, long residentKib, long globalHeapKib) {
    static Usage ofThisProcess(Pgas pgas) {
        System.gc();
        long javaHeap =
                Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return new Usage(
                    status("Threads"),
                    descriptors.count(),
                    javaHeap >> 10,
                    status("VmRSS"),
                    pgas.metrics().getHeapReservedBytes() >> 10);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static Usage decode(String text) {
        long[] fields = Stream.of(text.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Usage(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    String encode() {
        return threads + " " + descriptors + " " + javaHeapKib + " " + residentKib + " " + globalHeapKib;
    }

    /** The allowances are for compiled code, carrier threads and slabs, and do not grow with the length of the run. */
    boolean isLevelWith(Usage start) {
        return threads <= start.threads + 3
                && descriptors <= start.descriptors + 3
                && javaHeapKib <= start.javaHeapKib + 2048
                && residentKib <= start.residentKib + 32_768
                && globalHeapKib <= start.globalHeapKib + 4096;
    }

    private static long status(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}

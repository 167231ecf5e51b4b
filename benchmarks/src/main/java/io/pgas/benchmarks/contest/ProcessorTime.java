package io.pgas.benchmarks.contest;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The scheduler's own account of a process's threads, which is far finer than the 10 ms steps that Java offers. */
final class ProcessorTime {
    private ProcessorTime() {}

    /** Returns the nanoseconds that the living threads whose names start with {@code prefix} have run. */
    static long ofThreads(long pid, String prefix) throws IOException {
        long total = 0;
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc", Long.toString(pid), "task"))) {
            for (Path thread : threads) {
                try {
                    if (Files.readString(thread.resolve("comm")).startsWith(prefix)) {
                        total += Long.parseLong(
                                Files.readString(thread.resolve("schedstat")).split(" ", -1)[0]);
                    }
                } catch (IOException failure) {
                    if (Files.exists(thread)) {
                        throw failure;
                    }
                }
            }
        }
        return total;
    }
}

package io.pgas.aeron.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A name in ASCII for a directory, because the driver tells its client the names of logs in nothing else. A directory with other
 * letters is held open, and named through its descriptor.
 */
record AsciiPath(String name, @Nullable DirectoryStream<Path> held) implements AutoCloseable {
    @SuppressWarnings("StreamResourceLeak") // It is closed with the result.
    static AsciiPath of(Path directory) {
        if (directory.toString().chars().allMatch(letter -> letter < 128)) {
            return new AsciiPath(directory.toString(), null);
        }
        DirectoryStream<Path> held = null;
        try {
            held = Files.newDirectoryStream(directory);
            return new AsciiPath(descriptorOf(directory), held);
        } catch (IOException failure) {
            CloseHelper.quietClose(held);
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(held);
    }

    private static String descriptorOf(Path directory) throws IOException {
        Path real = directory.toRealPath();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    if (Files.readSymbolicLink(descriptor).equals(real)) {
                        return descriptor.toString();
                    }
                } catch (NoSuchFileException _) {
                    // Another thread has just closed it.
                }
            }
        }
        throw new NoSuchFileException(directory.toString(), null, "not among the open files in /proc/self/fd");
    }
}

package io.pgas.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A fresh directory that goes, with all that it holds, on close or at the test JVM's exit. */
public final class Scratch implements AutoCloseable {
    private final Path path;
    private final Cleanup cleanup;

    private Scratch(Path parent) {
        try {
            path = Files.createTempDirectory(parent, "test-pgas-");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        cleanup = new Cleanup(() -> delete(path));
    }

    /** Creates one under /dev/shm, for heaps. */
    public static Scratch inSharedMemory() {
        return new Scratch(Path.of("/dev/shm"));
    }

    /** Creates one in the JVM's temporary directory. */
    public static Scratch onDisk() {
        return new Scratch(Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Returns the directory. */
    public Path path() {
        return path;
    }

    /** Returns everything under the directory. */
    public List<Path> contents() {
        return tree(path).stream().filter(entry -> !entry.equals(path)).toList();
    }

    /** Lets every user create files here. */
    public void share() {
        try {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxrwxrwx"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Copies a file or a tree here, readable by every user, and returns the copy. */
    public Path copy(Path source, String name) {
        Path target = path.resolve(name);
        try {
            for (Path entry : tree(source)) {
                Path copy = Files.copy(entry, target.resolve(source.relativize(entry)));
                Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return target;
    }

    @Override
    public void close() {
        cleanup.run();
    }

    private static List<Path> tree(Path root) {
        try (Stream<Path> entries = Files.walk(root)) {
            return entries.toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void delete(Path root) {
        if (!Files.exists(root)) {
            return;
        }
        try {
            for (Path entry :
                    tree(root).stream().sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(entry);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package io.pgas.cli.internal.service;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.Objects;

/**
 * A file that appears under its name whole or not at all, and that only its owner can read. Until then it has a hidden name in the same
 * directory, and is locked. The next writer of that name removes any such file whose lock a kill has freed.
 */
final class PendingFile implements AutoCloseable {
    private static final String SUFFIX = ".partial";

    private final Path target;
    private final Path hidden;
    private final FileChannel channel;

    PendingFile(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        this.target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        // A digest, since the name itself may be as long as a name can be.
        String prefix = ".pgas-backup-"
                + HexFormat.of()
                        .toHexDigits(String.valueOf(target.getFileName()).hashCode()) + "-";
        removeLeftovers(prefix);
        this.hidden = Files.createTempFile(
                directory(),
                prefix,
                SUFFIX,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        hidden.toFile().deleteOnExit();
        this.channel = FileChannel.open(hidden, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        channel.lock();
    }

    OutputStream stream() {
        return Channels.newOutputStream(channel);
    }

    /** Gives the file its name, in place of any other, and returns its length once both are on the disk. */
    long commit() throws IOException {
        channel.force(true);
        Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(directory())) {
            entries.force(true);
        }
        return channel.size();
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(hidden);
        }
    }

    private Path directory() {
        return Objects.requireNonNull(target.getParent());
    }

    private void removeLeftovers(String prefix) throws IOException {
        try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(directory(), prefix + "*" + SUFFIX)) {
            for (Path leftover : leftovers) {
                try (FileChannel other = FileChannel.open(
                        leftover, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
                    if (other.tryLock() != null) {
                        Files.delete(leftover);
                    }
                } catch (IOException notOurs) {
                    // It is another user's, or has just been given its name.
                }
            }
        }
    }
}

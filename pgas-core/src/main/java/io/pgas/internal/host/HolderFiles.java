package io.pgas.internal.host;

import io.pgas.internal.cluster.Copies;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.ordered.Replication;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The files in a cluster's directory that say whether a rank keeps copies, and of which service. A number is kept as the target of a
 * link, which appears whole.
 *
 * <pre>
 * host             the random number of this directory
 * rank-R.open      exists from before the rank's first heap until it knows how many copies its service keeps
 * rank-R.copies    exists if that is three
 * rank-R.service   the id of the service that the copies belong to
 * rank-R.outdated  exists while the rank's files may be older than what it has promised
 * </pre>
 */
public record HolderFiles(Path directory, int rank) {
    /** Returns the random number that a link holds. Of several who make it, one wins. */
    public static long draw(Path link) throws IOException {
        try {
            Files.createSymbolicLink(link, Path.of(HexFormat.of().toHexDigits(new SecureRandom().nextLong() | 1)));
        } catch (FileAlreadyExistsException drawn) {
            // It stays.
        }
        return readNumber(link);
    }

    /** Returns the number that a link holds, or 0 if there is no link. */
    public static long readNumber(Path link) throws IOException {
        try {
            return HexFormat.fromHexDigitsToLong(Files.readSymbolicLink(link).toString());
        } catch (NoSuchFileException none) {
            return 0;
        } catch (IllegalArgumentException malformed) {
            throw new IOException(link + " does not hold a number", malformed);
        }
    }

    /** Replaces a link's number, and returns when that is on the disk. */
    public static void writeNumber(Path link, long number) throws IOException {
        Path unfinished = link.resolveSibling(link.getFileName() + ".new");
        Files.deleteIfExists(unfinished);
        Files.createSymbolicLink(unfinished, Path.of(HexFormat.of().toHexDigits(number)));
        Files.move(unfinished, link, StandardCopyOption.ATOMIC_MOVE);
        try (AsynchronousFileChannel entries = AsynchronousFileChannel.open(link.resolveSibling("."))) {
            entries.force(true);
        }
    }

    public long host() throws IOException {
        return draw(directory.resolve("host"));
    }

    /** Returns how many copies the files say there are, without an id; or null if they do not say. Any process may ask. */
    public @Nullable Copies settled() {
        // In the order in which a rank changes them.
        boolean hasHeap = Files.exists(ClusterDirectory.heapFile(directory, rank));
        boolean isOpen = Files.exists(file("open"), LinkOption.NOFOLLOW_LINKS);
        if (Files.exists(Replication.copiesFile(directory, rank))) {
            return Copies.three(0);
        }
        return hasHeap && !isOpen ? Copies.ONE : null;
    }

    /** Stores how many copies there are, or that this is open. */
    public void store(Copies copies) throws IOException {
        if (copies.isReplicated()) {
            SharedFile.openOrCreate(Replication.copiesFile(directory, rank)).close();
        }
        if (copies.isOpen()) {
            writeNumber(file("open"), 1);
        } else {
            Files.deleteIfExists(file("open"));
        }
    }

    /** Returns the id of the service that the copies belong to, or 0. */
    public long service() throws IOException {
        return readNumber(file("service"));
    }

    public void storeService(long id) throws IOException {
        writeNumber(file("service"), id);
    }

    public boolean isOutdated() throws IOException {
        return readNumber(file("outdated")) != 0;
    }

    public void setOutdated(boolean outdated) throws IOException {
        if (outdated) {
            writeNumber(file("outdated"), 1);
        } else {
            Files.deleteIfExists(file("outdated"));
        }
    }

    /** Removes one of the rank's files or directories, if it is there. */
    public void remove(String suffix) throws IOException {
        Leftovers.removeTree(file(suffix));
    }

    public Path file(String suffix) {
        return directory.resolve("rank-" + rank + "." + suffix);
    }
}

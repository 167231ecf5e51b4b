package io.pgas.replication.internal.consensus;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a voter keeps in the cluster's directory. Its identity lies with its log, so it cannot outlive what it has promised.
 *
 * <pre>
 * host                     a link whose target is the random number of this directory
 * rank-R.voter/identity    the same, for the voter
 * rank-R.voter/founding    the first {@link Agreement} of the service, once the voter belongs to one
 * rank-R.voter/log/        Ratis's files
 * </pre>
 */
final class VoterFiles {
    final Voter voter;

    private final Path directory;

    VoterFiles(Path cluster, int rank) throws IOException {
        this.directory = Files.createDirectories(cluster.resolve("rank-" + rank + ".voter"));
        this.voter = new Voter(rank, number(directory.resolve("identity")), number(cluster.resolve("host")));
    }

    Path log() {
        return directory.resolve("log");
    }

    @Nullable
    Agreement founding() throws IOException {
        Path path = directory.resolve("founding");
        return Files.exists(path) ? Agreement.read(Wire.wrap(Files.readAllBytes(path))) : null;
    }

    void storeFounding(Agreement founding) throws IOException {
        writeDurably(
                directory.resolve("founding"),
                founding.write(new MessageBuilder()).build());
    }

    /** Writes a file that appears whole or not at all, and outlasts a power cut. */
    static void writeDurably(Path path, ByteBuffer bytes) throws IOException {
        Path unfinished = path.resolveSibling("unfinished");
        try (FileChannel file = FileChannel.open(unfinished, CREATE, TRUNCATE_EXISTING, WRITE)) {
            while (bytes.hasRemaining()) {
                file.write(bytes);
            }
            file.force(true);
        }
        Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(path.resolveSibling("."))) {
            entries.force(true);
        }
    }

    /** Returns the random number that a link holds. A link appears whole, and of several who make it one wins. */
    private static long number(Path link) throws IOException {
        try {
            Files.createSymbolicLink(link, Path.of(Long.toHexString(new SecureRandom().nextLong() | 1)));
        } catch (FileAlreadyExistsException drawn) {
            // It stays.
        }
        return Long.parseUnsignedLong(Files.readSymbolicLink(link).toString(), 16);
    }
}

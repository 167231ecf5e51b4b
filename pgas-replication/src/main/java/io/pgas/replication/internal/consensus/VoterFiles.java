package io.pgas.replication.internal.consensus;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a voter keeps in the cluster's directory. Its identity lies with its log, so it cannot outlive what it has promised. A copy of
 * them may lack later promises, so it is thrown away, and the holder becomes another voter.
 *
 * <pre>
 * rank-R.voter/identity    a link whose target is the voter's random number
 * rank-R.voter/place       the same, for the inode and the time of birth of that link, which no copy has
 * rank-R.voter/founding    the first {@link Agreement} of the service, once the voter belongs to one
 * rank-R.voter/log-ID/     Ratis's files
 * rank-R.holders           the last agreement that changed the holders, whom a rebuilding has to wait for
 * </pre>
 */
final class VoterFiles {
    final Voter voter;

    private final HolderFiles holder;
    private final Path directory;

    VoterFiles(HolderFiles holder) throws IOException {
        this.holder = holder;
        this.directory = holder.file("voter");
        Path identity = directory.resolve("identity");
        Path place = directory.resolve("place");
        if (holder.isOutdated()
                || HolderFiles.readNumber(identity) == 0
                || HolderFiles.readNumber(place) != placeOf(identity)) {
            Files.deleteIfExists(identity);
            holder.remove("voter");
            Files.createDirectory(directory);
            HolderFiles.draw(identity);
            HolderFiles.writeNumber(place, placeOf(identity));
        }
        this.voter = new Voter(holder.rank(), HolderFiles.readNumber(identity), holder.host());
    }

    /** Returns the directory of the log, which each founding has afresh. */
    Path log(Agreement founding) {
        return directory.resolve("log-" + Long.toHexString(founding.id()));
    }

    boolean hasLog(Agreement founding) {
        return Files.exists(log(founding));
    }

    @Nullable
    Agreement founding() throws IOException {
        return read(directory.resolve("founding"));
    }

    /** Makes this a voter of that service, and removes the log of any earlier one. */
    void storeFounding(Agreement founding) throws IOException {
        Agreement earlier = founding();
        storeHolders(founding);
        writeDurably(
                directory.resolve("founding"),
                founding.write(new MessageBuilder()).build());
        if (earlier != null && earlier.id() != founding.id()) {
            FileUtils.deleteFully(log(earlier));
        }
    }

    @Nullable
    Agreement holders() throws IOException {
        return read(holder.file("holders"));
    }

    void storeHolders(Agreement agreement) throws IOException {
        writeDurably(
                holder.file("holders"), agreement.write(new MessageBuilder()).build());
    }

    /** Writes a file that appears whole or not at all, and outlasts a power cut. */
    static void writeDurably(Path path, ByteBuffer bytes) throws IOException {
        Path unfinished = path.resolveSibling(
                "unfinished-" + path.getFileName().toString().replace('_', '-'));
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

    private static @Nullable Agreement read(Path path) throws IOException {
        return Files.exists(path) ? Agreement.read(Wire.wrap(Files.readAllBytes(path))) : null;
    }

    private static long placeOf(Path link) throws IOException {
        Map<String, Object> status = Files.readAttributes(link, "unix:ino,creationTime", LinkOption.NOFOLLOW_LINKS);
        return (long) Objects.requireNonNull(status.get("ino")) * 31
                + ((FileTime) Objects.requireNonNull(status.get("creationTime"))).to(TimeUnit.NANOSECONDS);
    }
}

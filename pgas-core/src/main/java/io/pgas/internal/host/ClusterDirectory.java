package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.protocol.Phase;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A rank's place in the directory that holds its cluster's files on this host: {@code pgas.<uid>.<cluster>}. A dead rank's files
 * stay, as the evidence of its death, until the last rank to leave removes them all.
 */
public final class ClusterDirectory implements AutoCloseable {
    private static final Duration LEAVING = Duration.ofSeconds(5);

    private final Path path;
    private final SharedFile file;
    private final Roster roster;

    private ClusterDirectory(Path path, SharedFile file, Roster roster) {
        this.path = path;
        this.file = file;
        this.roster = roster;
    }

    /**
     * Takes a rank's place, clearing away dead jobs if it is the first to come.
     *
     * @throws IOException if the directory cannot be used
     * @throws PgasException if the cluster that is there does not want this rank
     */
    public static ClusterDirectory enter(Path base, String cluster, int rank, int size, Duration timeout)
            throws IOException {
        Path path = Leftovers.clusterDirectory(base, cluster);
        Patience patience = new Patience(timeout);
        do {
            if (!Files.exists(path)) {
                Leftovers.removeDeadJobs(base);
            }
            ClusterDirectory entered = tryToEnter(path, rank, size);
            if (entered != null) {
                return entered;
            }
        } while (patience.pause());
        throw new PgasException(
                "cannot enter " + path + ": a stopped process holds its lock, or an earlier job of that name"
                        + " has not finished; end those processes, or choose another PGAS_CLUSTER");
    }

    public Roster roster() {
        return roster;
    }

    public Path path() {
        return path;
    }

    public Path heapFile(int rank) {
        return path.resolve("rank-" + rank + ".heap");
    }

    /** Returns a directory name that belongs to one start of one rank. */
    public Path transportDirectory(int rank, long incarnation) {
        return path.resolve("rank-" + rank + ".aeron." + incarnation);
    }

    /** Gives up this rank's place, and removes the directory if nobody else is alive in it. */
    @Override
    public void close() {
        try (file) {
            Patience patience = new Patience(LEAVING);
            while (!file.tryLock(Roster.MUTEX)) {
                if (!patience.pause()) {
                    return;
                }
            }
            if (!file.isUnlinked() && roster.isDeadJob()) {
                Leftovers.remove(path);
            }
        } catch (IOException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot remove " + path, failure);
        }
    }

    /** Returns null if the directory is changing hands just now. */
    private static @Nullable ClusterDirectory tryToEnter(Path path, int rank, int size) throws IOException {
        SharedFile file = openRoster(path);
        if (file == null) {
            return null;
        }
        ClusterDirectory entered = null;
        try {
            if (!file.tryLock(Roster.MUTEX) || file.isUnlinked()) {
                return null;
            }
            Roster roster = Roster.read(file);
            if (roster == null) {
                roster = Roster.create(file, size);
            } else if (roster.isDeadJob()) {
                Leftovers.remove(path);
                return null;
            }
            if (admit(path, roster, rank, size)) {
                file.unlock(Roster.MUTEX);
                entered = new ClusterDirectory(path, file, roster);
            }
            return entered;
        } finally {
            if (entered == null) {
                file.close();
            }
        }
    }

    private static @Nullable SharedFile openRoster(Path path) throws IOException {
        try {
            Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (FileAlreadyExistsException anotherRankWasFirst) {
            // Whose it is gets checked next.
        }
        try {
            if (!Leftovers.isOwnDirectory(path)) {
                throw new FileSystemException(path.toString(), null, "not a directory of this user's");
            }
            return SharedFile.openOrCreate(path.resolve(Roster.FILE_NAME));
        } catch (NoSuchFileException justRemoved) {
            return null;
        }
    }

    private static boolean admit(Path path, Roster roster, int rank, int size) throws IOException {
        if (roster.isService()) {
            throw new PgasException(path + " holds a service; choose another PGAS_CLUSTER for this job");
        }
        if (roster.size() != size) {
            throw new PgasException("PGAS_SIZE is " + size + ", but the cluster running in " + path + " has "
                    + roster.size() + " ranks; correct it, or choose another PGAS_CLUSTER");
        }
        Phase phase = roster.phase(rank);
        if (phase == Phase.FINISHED) {
            // This is the next job of the same name, and the last one's ranks are on their way out.
            return false;
        }
        if (phase == Phase.ABSENT && roster.claim(rank)) {
            return true;
        }
        throw new PgasException(
                roster.isAlive(rank)
                        ? "rank " + rank + " is already running in " + path
                                + "; give each process its own PGAS_RANK, and each job its own PGAS_CLUSTER"
                        : "rank " + rank + " has already died in the job running in " + path
                                + "; a job's ranks cannot restart, so end the others and start them all again");
    }
}

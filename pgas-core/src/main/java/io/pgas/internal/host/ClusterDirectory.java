package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A rank's place in the directory that holds its cluster's files on this host: {@code pgas.<uid>.<cluster>}. A dead rank's files
 * stay, as the evidence of its death, until the last rank to leave removes them all. A service's always stay.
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
    public static ClusterDirectory enter(
            Path base, String cluster, int rank, int size, boolean service, Duration timeout) throws IOException {
        Path path = Leftovers.clusterDirectory(base, cluster);
        Poller poller = new Poller(timeout);
        do {
            if (!Files.exists(path)) {
                Leftovers.removeDeadJobs(base);
            }
            try {
                ClusterDirectory entered = tryToEnter(path, rank, size, service);
                if (entered != null) {
                    return entered;
                }
            } catch (IOException unusable) {
                // A roster that could not be written counts as a dead job's.
                Leftovers.removeDeadJobs(base);
                throw unusable;
            }
        } while (poller.pause());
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
        return heapFile(path, rank);
    }

    static Path heapFile(Path cluster, int rank) {
        return cluster.resolve("rank-" + rank + ".heap");
    }

    /** Removes what earlier starts of the caller's rank left when they were killed, apart from the heap. */
    public void removeScratch(int rank) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path, "rank-" + rank + ".{aeron.*,heap.new}")) {
            for (Path entry : entries) {
                Leftovers.removeTree(entry);
            }
        }
    }

    /** Returns where a service's heap is formatted, so that a file under the heap's own name is always whole. */
    public Path unfinishedHeapFile(int rank) {
        return path.resolve("rank-" + rank + ".heap.new");
    }

    /** Gives a rank's {@linkplain #unfinishedHeapFile unfinished heap} the heap's own name, in one step. */
    public void installHeap(int rank) throws IOException {
        Files.move(unfinishedHeapFile(rank), heapFile(rank), StandardCopyOption.ATOMIC_MOVE);
        // Sealing a heap saves nothing unless its name is on the disk too. An interrupt cannot close this kind of
        // channel.
        try (AsynchronousFileChannel entries = AsynchronousFileChannel.open(path)) {
            entries.force(true);
        }
    }

    /** Returns a directory name that belongs to one start of one rank. */
    public Path transportDirectory(int rank, long incarnation) {
        return path.resolve("rank-" + rank + ".aeron." + incarnation);
    }

    /** Gives up this rank's place, and removes the directory if nobody else is alive in it. */
    @Override
    public void close() {
        try (file) {
            Poller poller = new Poller(LEAVING);
            while (!file.tryLock(Roster.MUTEX)) {
                if (!poller.pause()) {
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
    private static @Nullable ClusterDirectory tryToEnter(Path path, int rank, int size, boolean service)
            throws IOException {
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
                checkStoredHeaps(path, size, service);
                roster = Roster.create(file, size, rank, service);
            } else if (roster.isDeadJob()) {
                Leftovers.remove(path);
                return null;
            }
            if (admit(path, roster, rank, size, service)) {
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

    /** Heaps without a roster have been restored from a copy, and say themselves what cluster this is. */
    private static void checkStoredHeaps(Path path, int size, boolean service) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
            for (Path entry : entries) {
                HeapHeader header = entry.toString().endsWith(".heap") ? HeapFile.peek(entry) : null;
                if (header != null) {
                    checkFits(path, header.clusterSize(), header.service(), size, service);
                }
            }
        }
    }

    /** Refuses settings that differ from those of the cluster in a directory. */
    public static void checkFits(Path path, int foundSize, boolean foundService, int size, boolean service) {
        if (foundService != service) {
            throw new PgasException(path
                    + (foundService
                            ? " holds a service; set PGAS_RANK=client to use it, set PGAS_MODE=service to be one of its ranks,"
                                    + " or choose another PGAS_CLUSTER for this job"
                            : " holds a job; choose another PGAS_CLUSTER for this service"));
        }
        if (foundSize != size) {
            throw new PgasException("PGAS_SIZE is " + size + ", but the cluster " + (service ? "stored" : "running")
                    + " in " + path + " has " + foundSize + " ranks; correct it, or choose another PGAS_CLUSTER");
        }
    }

    private static boolean admit(Path path, Roster roster, int rank, int size, boolean service) throws IOException {
        checkFits(path, roster.size(), roster.isService(), size, service);
        if (rank >= roster.entries()) {
            throw new PgasException("rank " + rank + " is beyond PGAS_SIZE, and " + path
                    + " is the directory of other ranks; a holder that joins needs a host, or a PGAS_DIR, of its own");
        }
        if (service) {
            if (!roster.claim(rank)) {
                throw new PgasException(
                        "rank " + rank + " is already running in " + path + "; give each process its own PGAS_RANK");
            }
            return true;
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

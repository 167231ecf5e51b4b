package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Neighbours;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A service's directory on this host, as any member sees it: this takes no place there, and the directory need not exist. It keeps
 * its {@link Neighbours} on the current roster. Thread-safe.
 */
public final class ServiceDirectory implements AutoCloseable {
    private final Path path;
    private final Neighbours neighbours = new Neighbours();
    private int size;
    private @Nullable SharedFile rosterFile;
    private boolean closed;

    /** Looks at nothing yet. A {@code size} of 0 accepts any. */
    public ServiceDirectory(Path base, String cluster, int size) {
        this.path = Leftovers.clusterDirectory(base, cluster);
        this.size = size;
    }

    public Path path() {
        return path;
    }

    public Path heapFile(int rank) {
        return ClusterDirectory.heapFile(path, rank);
    }

    public Neighbours neighbours() {
        return neighbours;
    }

    /** Takes the size that the network gave, unless the directory was first, and returns the one that holds. */
    public synchronized int learnSize(int heard) {
        if (size == 0) {
            size = heard;
        }
        return size;
    }

    /**
     * Opens the directory if it has appeared or been replaced.
     *
     * @throws PgasException if it holds another cluster, or cannot be read
     */
    public synchronized void refresh() {
        try {
            if (!closed && (rosterFile == null || rosterFile.isDisplaced()) && Files.exists(path)) {
                open();
            }
        } catch (NoSuchFileException notYetWritten) {
            // The next refresh finds it.
        } catch (IOException failure) {
            throw new PgasException("cannot read " + path + " (" + failure.getMessage() + "); check PGAS_DIR", failure);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        replace(null, null);
    }

    private void open() throws IOException {
        if (!Leftovers.isOwnDirectory(path)) {
            throw new IOException("not a directory of this user's");
        }
        SharedFile file = SharedFile.open(path.resolve(Roster.FILE_NAME));
        Roster roster;
        try {
            roster = Roster.read(file);
            if (roster == null || roster.isDeadJob()) {
                file.close();
                return;
            }
            ClusterDirectory.checkFits(path, roster.size(), roster.isService(), size == 0 ? roster.size() : size, true);
        } catch (IOException | PgasException failure) {
            file.close();
            throw failure;
        }
        size = roster.size();
        replace(file, roster);
    }

    private void replace(@Nullable SharedFile file, @Nullable Roster roster) {
        neighbours.use(roster);
        if (rosterFile != null) {
            rosterFile.close();
        }
        rosterFile = file;
    }
}

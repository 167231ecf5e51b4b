package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a service sees of the cluster's directory on its host, and the heaps that it has pinned. It takes no place
 * there, and the directory need not exist.
 *
 * <p>The pins live in the roster, where they outlast every process. A copy is kept here, for a client without a directory, and
 * to tell a directory that was wiped under this process which heaps it has lost. Thread-safe.
 */
public final class Neighbourhood implements AutoCloseable {
    /** A rank that has run in this directory. Its record is null while it starts. */
    public record Neighbour(Phase phase, @Nullable RankRecord record) {}

    private record Opened(SharedFile file, Roster roster) {}

    private final Path path;
    private final long[] pins = new long[PointerLayout.MAX_RANKS];
    private int size;
    private @Nullable Opened opened;
    private boolean closed;

    /** Looks at nothing yet. A {@code size} of 0 accepts any. */
    public Neighbourhood(Path base, String cluster, int size) {
        this.path = Leftovers.clusterDirectory(base, cluster);
        this.size = size;
    }

    public Path path() {
        return path;
    }

    public Path heapFile(int rank) {
        return ClusterDirectory.heapFile(path, rank);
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
            if (!closed && (opened == null || opened.file.isDisplaced()) && Files.exists(path)) {
                open();
            }
        } catch (NoSuchFileException notYetWritten) {
            // The next look finds it.
        } catch (IOException failure) {
            throw new PgasException("cannot read " + path + " (" + failure.getMessage() + "); check PGAS_DIR", failure);
        }
    }

    /** Returns null for a rank that has never run here. Costs a system call if it seems to be running. */
    public synchronized @Nullable Neighbour find(int rank) {
        if (opened == null || rank >= size) {
            return null;
        }
        opened.roster.checkForDeath(rank);
        Phase phase = opened.roster.phase(rank);
        return phase == Phase.ABSENT ? null : new Neighbour(phase, opened.roster.lastRecord(rank));
    }

    /** Returns the {@link HeapId} pinned for a rank, or 0. */
    public synchronized long pin(int rank) {
        if (opened != null && rank < size) {
            pins[rank] = opened.roster.pin(rank);
        }
        return pins[rank];
    }

    /** Pins a heap, if none is pinned or an operator has accepted the loss of that one. Returns the pin in force. */
    public long offerPin(int rank, long id) {
        return update(rank, id, pin -> HeapId.replaces(id, pin));
    }

    /** Pins a heap that a rank is known to have had, in place of one that it should not have come with. */
    public void restorePin(int rank, long id) {
        update(rank, id, pin -> pin == 0 || !HeapId.admits(id, pin));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (opened != null) {
            opened.file.close();
            opened = null;
        }
    }

    private synchronized long update(int rank, long id, LongPredicate yields) {
        long pin;
        while ((pin = pin(rank)) != id && yields.test(pin)) {
            if (opened == null || rank >= size || opened.roster.compareAndSetPin(rank, pin, id)) {
                pins[rank] = id;
            }
        }
        return pin;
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
        long[] remembered = new long[size];
        Arrays.setAll(remembered, this::pin);
        if (opened != null) {
            opened.file.close();
        }
        opened = new Opened(file, roster);
        for (int rank = 0; rank < size; rank++) {
            if (remembered[rank] != 0) {
                restorePin(rank, remembered[rank]);
            }
        }
    }
}

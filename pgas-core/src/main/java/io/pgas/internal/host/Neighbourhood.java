package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.TrustMark;
import io.pgas.internal.host.Roster.Pin;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.protocol.Phase;
import io.pgas.internal.protocol.RankRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a service sees of the cluster's directory on its host, and the heaps that it has pinned. It takes no place
 * there, and the directory need not exist.
 *
 * <p>Three things are pinned for a rank: which heap it has, the latest start on that heap that anybody here has heard of, and, if
 * the heap is in this directory, its latest age. A file that falls short of the last two is an older copy.
 *
 * <p>The pins live in the roster, where they outlast every process. A copy is kept here, for a client without a directory, and
 * to tell a directory that was wiped under this process which heaps it has lost. Thread-safe.
 */
public final class Neighbourhood implements AutoCloseable {
    /** A rank that has run in this directory. Its record is null while it starts. */
    public record Neighbour(Phase phase, @Nullable RankRecord record) {}

    private record Pins(long heap, long start, long age) {}

    private record Opened(SharedFile file, Roster roster) {}

    private final Path path;
    private final Map<Pin, long[]> pins = new EnumMap<>(Pin.class);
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
    public long pin(int rank) {
        return pin(Pin.HEAP, rank);
    }

    /** Returns the start, as a {@link Lineage} names it, that is pinned for a rank, or 0. */
    public long startPin(int rank) {
        return pin(Pin.START, rank);
    }

    /** Returns the {@linkplain TrustMark#age age} that is pinned for a rank's heap, or 0. */
    public long agePin(int rank) {
        return pin(Pin.AGE, rank);
    }

    /** Pins a heap, if none is pinned or an operator has accepted the loss of that one. Returns the pin in force. */
    public long offerPin(int rank, long id) {
        return update(Pin.HEAP, rank, id, pin -> HeapId.replaces(id, pin));
    }

    /** Pins the latest start of the pinned heap, unless that heap has gone back in time. Returns the start in force. */
    public long offerStart(int rank, Lineage lineage) {
        return update(
                Pin.START,
                rank,
                lineage.latest(),
                pin -> HeapId.names(pin(rank), lineage.heap()) && !lineage.lacks(pin));
    }

    /** Pins an age that the pinned heap has reached, unless it is known to have reached a greater one. */
    public void offerAge(int rank, UUID heap, long age) {
        update(Pin.AGE, rank, age, pin -> HeapId.names(pin(rank), heap) && (!HeapId.isTagged(pin, heap) || pin < age));
    }

    /** Pins a heap that a rank is known to have had, in place of one that it should not have come with. */
    public void restorePin(int rank, long id) {
        update(Pin.HEAP, rank, id, pin -> pin == 0 || !HeapId.admits(id, pin));
    }

    /** Pins a start that a rank is known to have made, in place of one that it has made on an older copy. */
    public void restoreStart(int rank, long start) {
        update(Pin.START, rank, start, _ -> true);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (opened != null) {
            opened.file.close();
            opened = null;
        }
    }

    private synchronized long pin(Pin kind, int rank) {
        if (opened != null && rank < size) {
            copies(kind)[rank] = opened.roster.pin(kind, rank);
        }
        return copies(kind)[rank];
    }

    private long[] copies(Pin kind) {
        return pins.computeIfAbsent(kind, _ -> new long[PointerLayout.MAX_RANKS]);
    }

    private synchronized long update(Pin kind, int rank, long word, LongPredicate yields) {
        long pin;
        while ((pin = pin(kind, rank)) != word && yields.test(pin)) {
            if (opened == null || rank >= size || opened.roster.compareAndSetPin(kind, rank, pin, word)) {
                copies(kind)[rank] = word;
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
        List<Pins> remembered = IntStream.range(0, size)
                .mapToObj(rank -> new Pins(pin(rank), startPin(rank), agePin(rank)))
                .toList();
        if (opened != null) {
            opened.file.close();
        }
        opened = new Opened(file, roster);
        for (int rank = 0; rank < size; rank++) {
            if (remembered.get(rank).heap != 0) {
                remind(rank, remembered.get(rank), roster.lastRecord(rank));
            }
        }
    }

    /** Tells a directory that has been wiped or restored what this process knew of a rank. */
    private void remind(int rank, Pins known, @Nullable RankRecord record) {
        restorePin(rank, known.heap);
        if (pin(rank) == known.heap) {
            boolean wentBack = record != null && record.lineage().lacks(known.start);
            update(Pin.START, rank, known.start, pin -> pin == 0 || wentBack || Lineage.distance(known.start, pin) > 0);
            update(Pin.AGE, rank, known.age, pin -> known.age != 0 && (pin == 0 || pin < known.age));
        }
    }
}

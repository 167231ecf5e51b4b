package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.cluster.HeapPins;
import io.pgas.internal.cluster.Pinned;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.heap.TrustMark;
import io.pgas.internal.host.ServiceDirectory;
import io.pgas.internal.linux.FileStatus;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.route.Route;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Maps the heaps of a service's other ranks, as far as {@link HeapAdmission} lets it. Judging a heap can mean reading all of it, so
 * that is done outside the lock of the routes, by one thread, and once for each state of the file.
 */
final class PeerHeaps {
    private record Refusal(FileStatus file, Pinned pins, String reason) {}

    private final ServiceDirectory directory;
    private final HeapPins heapPins;
    private final Routes routes;
    private final Set<Integer> opening = ConcurrentHashMap.newKeySet();
    private final Map<Integer, String> delays = new ConcurrentHashMap<>();
    private final Map<Integer, Refusal> refusals = new ConcurrentHashMap<>();

    PeerHeaps(ServiceDirectory directory, Routes routes) {
        this.directory = directory;
        this.heapPins = directory.neighbours().pins();
        this.routes = routes;
    }

    /** Tells whether a mapped file has stopped being its rank's heap. */
    boolean isOutdated(HeapFile file) {
        Pinned pins = heapPins.of(file.heap().rank());
        try {
            TrustMark mark = file.currentMark();
            return mark == null || pins.isOlderCopy(mark);
        } catch (IOException unknown) {
            return false;
        }
    }

    /**
     * Installs the route to a heap that was just seen to have that UUID. Returns null if it is busy, awaits its migration or has changed since.
     *
     * @throws RankUnavailableException if the heap is refused
     */
    @Nullable
    Route tryToMap(int rank, UUID uuid) {
        if (!opening.add(rank)) {
            return null;
        }
        try {
            Route installed = routes.existing(rank);
            HeapFile file = installed == null ? tryToOpen(rank, uuid) : null;
            return file == null ? installed : routes.installMapped(file);
        } catch (NoSuchFileException gone) {
            return null;
        } catch (IOException failure) {
            throw new PgasException("cannot map the heap of rank " + rank + ": " + failure.getMessage(), failure);
        } finally {
            opening.remove(rank);
        }
    }

    /** Says, after "rank N", what its heap was waiting for when it was last tried; null if nothing. */
    @Nullable
    String delay(int rank) {
        String delay = delays.get(rank);
        return delay == null && opening.contains(rank) ? HeapAdmission.describeBusy(directory.heapFile(rank)) : delay;
    }

    private @Nullable HeapFile tryToOpen(int rank, UUID uuid) throws IOException {
        Path path = directory.heapFile(rank);
        Pinned pins = heapPins.of(rank);
        Refusal refusal = refusals.get(rank);
        if (refusal == null || !refusal.pins.equals(pins) || !refusal.file.equals(status(path))) {
            try (StoredHeap heap = StoredHeap.tryLock(path)) {
                if (heap == null || heap.needsMigration()) {
                    // Only its rank migrates a heap, and that may be about to start.
                    delays.put(
                            rank,
                            heap == null ? HeapAdmission.describeBusy(path) : HeapAdmission.describeUnmigrated(path));
                    return null;
                }
                delays.remove(rank);
                if (!heap.mark().uuid().equals(uuid)) {
                    return null;
                }
                FileStatus judged = status(path);
                String reason = HeapAdmission.refusal(heap, path, pins);
                if (reason == null) {
                    HeapFile file = heap.map();
                    heapPins.offerAge(rank, uuid, heap.mark().age());
                    return file;
                }
                refusal = new Refusal(judged, pins, reason);
                refusals.put(rank, refusal);
            }
        }
        throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, refusal.reason);
    }

    private static FileStatus status(Path path) throws IOException {
        try (SharedFile file = SharedFile.open(path)) {
            return file.status();
        }
    }
}

package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Pinned;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.heap.TrustMark;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Poller;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a stored heap of a service may be mapped. Everybody applies the same tests; only its rank takes the operator's word. */
final class HeapAdmission {
    private static final int MOST_PROBLEMS_SHOWN = 3;

    /** The rank's own heap, and whether it is in another file than it was last used in. */
    record Admitted(HeapFile file, boolean copied) {}

    private HeapAdmission() {}

    /** Says, after "rank N", why a heap must not be mapped and what to do; null if it may be. */
    static @Nullable String refusal(StoredHeap heap, Path path, Pinned pins) throws IOException {
        TrustMark mark = heap.mark();
        String distrust = heap.distrust();
        if (distrust != null) {
            String acceptance = HeapId.acceptance(pins.rank(), pins.idOf(mark));
            return "has a heap that cannot be trusted: " + path + " " + distrust
                    + ", so it may be torn. Put a sealed copy in its place; or start the rank with " + acceptance
                    + "/keep to have its structure checked and go on with what it holds; or with " + acceptance
                    + " to set the file aside and go on without its data";
        }
        return pins.isOlderCopy(mark) ? HeapId.describeLoss(pins.rank(), pins.heap(), mark.uuid()) : null;
    }

    /**
     * Maps the heap of the rank that is starting, after migrating it if need be. Returns null if its loss has been accepted, and
     * the file is out of the way.
     *
     * @throws PgasException with the file untouched, if it is refused
     */
    static @Nullable Admitted admitOwn(Settings settings, ClusterDirectory directory, Pinned pins) throws IOException {
        Path path = directory.heapFile(settings.rank());
        try (StoredHeap heap = lock(settings, path)) {
            long accepted = settings.acceptedLoss();
            // An acceptance is used up once the epoch has moved past it.
            boolean applies = HeapId.isFamily(accepted, heap.mark().uuid())
                    && HeapId.epoch(accepted) >= HeapId.epoch(pins.idOf(heap.mark()));
            String refusal;
            if (applies && settings.keepsHeap() && heap.isAlone()) {
                // Also if nothing seems amiss, since the objection may have come from another host.
                // A migration checks the structure as it reads.
                refusal = heap.needsMigration() ? null : damage(StoredHeapCheck.problems(path), heap, pins);
                if (refusal == null) {
                    heap.renew(
                            accepted, HeapId.isFamily(pins.heap(), heap.mark().uuid()) ? pins.start() : 0);
                }
            } else {
                refusal = refusal(heap, path, pins);
            }
            if (refusal == null) {
                boolean copied = heap.isCopy();
                if (!heap.needsMigration()) {
                    return new Admitted(heap.map(Startup.zoneBytes(settings)), copied);
                }
                String problem = HeapMigration.run(settings, directory, heap);
                if (problem == null) {
                    return new Admitted(
                            Objects.requireNonNull(admitOwn(settings, directory, pins))
                                    .file(),
                            copied);
                }
                refusal = damage(List.of(problem), heap, pins);
            }
            if (applies && !settings.keepsHeap()) {
                setAside(path, heap.mark());
                return null;
            }
            throw new PgasException("rank " + pins.rank() + " " + refusal
                    + (heap.isAlone() ? "" : "; stop the processes that have " + path + " mapped first"));
        }
    }

    /** Says, after "rank N", why its heap has stayed locked. */
    static String describeBusy(Path path) {
        return "has its heap " + path + " locked by a process that is migrating, verifying or sealing it;"
                + " resume or end that process if it is stopped, or else raise PGAS_TIMEOUT";
    }

    /** Says, after "rank N", why a heap of format 1 is of no use to others. */
    static String describeUnmigrated(Path path) {
        return "has yet to migrate its heap " + path + " from format 1; start that rank with this release";
    }

    static StoredHeap lock(Settings settings, Path path) throws IOException {
        Poller poller = new Poller(settings.timeout());
        do {
            StoredHeap heap = StoredHeap.tryLock(path);
            if (heap != null) {
                return heap;
            }
        } while (poller.pause());
        throw new PgasException("rank " + settings.rank() + " " + describeBusy(path));
    }

    private static @Nullable String damage(List<String> problems, StoredHeap heap, Pinned pins) {
        if (problems.isEmpty()) {
            return null;
        }
        return "has a damaged heap in " + heap.path() + " ("
                + String.join("; ", problems.subList(0, Math.min(problems.size(), MOST_PROBLEMS_SHOWN)))
                + "). Put a sealed copy in its place, or start the rank with "
                + HeapId.acceptance(pins.rank(), pins.idOf(heap.mark()))
                + " to set the file aside and go on without its data";
    }

    private static void setAside(Path path, TrustMark mark) throws IOException {
        String name = path.getFileName() + ".lost-" + HexFormat.of().toHexDigits(HeapId.of(mark.uuid(), mark.epoch()));
        Path aside = path.resolveSibling(name);
        for (int number = 2; Files.exists(aside); number++) {
            aside = path.resolveSibling(name + "-" + number);
        }
        Files.move(path, aside);
        System.getLogger("io.pgas")
                .log(
                        Level.WARNING,
                        "the heap whose loss was accepted is now " + aside + "; remove it to free its room");
    }
}

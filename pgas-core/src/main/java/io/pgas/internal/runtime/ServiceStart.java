package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Copies;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Pinned;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.Backing;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.OrphanedSegments;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Poller;
import io.pgas.internal.host.ServiceDirectory;
import io.pgas.internal.pool.PoolPages;
import io.pgas.internal.runtime.HeapAdmission.Admitted;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;

/**
 * Starts a rank or a client of a service. A rank changes nothing in its heap until it holds its place and has judged the heap,
 * and whatever step it is killed at, the next start finds no heap or a whole one.
 */
final class ServiceStart {
    /** Clients are not counted in the size, so the transport is told to expect at least this many peers. */
    private static final int FEWEST_PEERS = 32;

    /** How long the neighbours take to notice a change in the directory. */
    private static final Duration NEIGHBOURS_NOTICE = Duration.ofNanos(2 * Membership.POLL_NANOS);

    private ServiceStart() {}

    /** Reopens the rank's heap, or makes it under the name {@code uuid}. */
    static RankResources hold(Settings settings, ClusterDirectory directory, UUID uuid) throws IOException {
        Path path = directory.heapFile(settings.rank());
        HeapHeader found = HeapFile.peek(path);
        if (found != null) {
            check(settings, path, found);
        }
        directory.removeScratch(settings.rank());
        Pinned pins;
        try (ServiceDirectory service = serviceDirectory(settings)) {
            service.refresh();
            pins = service.neighbours().pins().of(settings.rank());
        }
        HolderStart.prepare(settings, directory, pins);
        HeapHeader stored = HeapFile.peek(path);
        Admitted old = stored == null ? null : HeapAdmission.admitOwn(settings, directory, pins);
        if (old == null) {
            create(settings, directory, uuid);
        }
        Admitted heap = old != null ? old : Objects.requireNonNull(HeapAdmission.admitOwn(settings, directory, pins));
        HeapFile file = heap.file();
        try {
            file.memory().setLimitIsChosen(settings.heapLimit() != 0);
            OrphanedSegments orphans = null;
            if (old != null) {
                Lineage.prepareStart(file.memory());
                // First, since taking over counts the heap's pages anew.
                PoolPages.restore(file.heap(), new Backing(file.memory()));
                orphans = OrphanedSegments.takeOver(
                        file, Startup.limit(settings, path, file.heap().header()));
            }
            return new RankResources(directory, file, new SegmentAllocator(file.heap(), orphans), heap.copied());
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    static Member rank(Settings settings, RankResources resources) {
        ServiceDirectory service = serviceDirectory(settings);
        try {
            service.refresh();
            FormattedHeap heap = resources.file().heap();
            long lostWhole = settings.keepsHeap() ? 0 : settings.acceptedLoss();
            long pin = service.neighbours().pins().heap(settings.rank());
            int epoch = heap.raiseEpoch(epoch(heap.uuid(), pin, lostWhole));
            if (pin != 0 && epoch > HeapId.epoch(pin)) {
                // Lets the processes that still map the lost file notice that it has gone.
                Poller.awaitWhile(() -> true, NEIGHBOURS_NOTICE);
            }
            return new ServiceMember(
                    settings,
                    service,
                    resources,
                    null,
                    resources
                            .record(settings, epoch)
                            .withCopies(HolderStart.known(
                                    settings, resources.directory().path())),
                    Member.transport(settings, settings.bind(), resources.transportDirectory(), peers(settings)));
        } catch (RuntimeException | Error failure) {
            service.close();
            throw failure;
        }
    }

    /** A client's only files are the transport's. They make a job of one, which is cleared away like any other if it dies. */
    static Member client(Settings settings, UUID uuid) {
        RankRecord identity =
                new RankRecord("", cluster(settings), -1, settings.size(), 1, uuid, true).withCopies(Copies.open(0));
        if (!settings.networked()) {
            return new ServiceMember(settings, serviceDirectory(settings), null, null, identity, null);
        }
        HostAndPort bind = settings.bind().isWildcard() && settings.advertise() == null
                ? new HostAndPort(
                        ClientAddress.towardSeeds(settings), settings.bind().port())
                : settings.bind();
        ClusterDirectory scratch = Startup.enter(settings, "client-" + uuid);
        try {
            return new ServiceMember(
                    settings,
                    serviceDirectory(settings),
                    null,
                    scratch,
                    identity,
                    Member.transport(settings, bind, scratch.transportDirectory(0, 1), peers(settings)));
        } catch (RuntimeException | Error failure) {
            scratch.close();
            throw failure;
        }
    }

    private static void create(Settings settings, ClusterDirectory directory, UUID uuid) throws IOException {
        Path unfinished = directory.unfinishedHeapFile(settings.rank());
        Startup.createHeap(settings, unfinished, uuid).close();
        StoredHeap.markNew(unfinished);
        directory.installHeap(settings.rank());
    }

    /** Returns the epoch of a heap that a rank starts with, given its pin and the loss that the operator accepts. */
    private static int epoch(UUID heap, long pin, long acceptedLoss) {
        int epoch = HeapId.names(pin, heap) ? HeapId.epoch(pin) : 0;
        return acceptedLoss == 0 || HeapId.names(acceptedLoss, heap)
                ? epoch
                : Math.max(epoch, HeapId.nextEpoch(acceptedLoss));
    }

    private static void check(Settings settings, Path path, HeapHeader stored) {
        ClusterDirectory.checkFits(path, stored.clusterSize(), stored.service(), settings.size(), true);
        if (stored.rank() != settings.rank()) {
            throw new PgasException(path + " is the heap of rank " + stored.rank() + "; give it its own name back");
        }
    }

    private static ServiceDirectory serviceDirectory(Settings settings) {
        return new ServiceDirectory(Startup.base(settings), cluster(settings), settings.size());
    }

    private static String cluster(Settings settings) {
        return Objects.requireNonNull(settings.cluster());
    }

    private static int peers(Settings settings) {
        return Math.max(settings.size(), FEWEST_PEERS);
    }
}

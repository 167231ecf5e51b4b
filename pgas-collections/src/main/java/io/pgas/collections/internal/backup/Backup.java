package io.pgas.collections.internal.backup;

import io.pgas.PgasException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Cluster;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Dumps every structure of a running cluster, one after another and shard by shard. A replicated service is read through a {@link
 * ServiceSnapshot}. With one copy it holds nothing in the heaps between pages, so it delays nobody, and killing it leaves nothing behind.
 * That is no snapshot: each kind's {@link Contents#dump} says what it guarantees.
 */
public final class Backup {
    private final Cluster cluster;
    private final DumpStream.Writer out;
    private final LongConsumer progress;
    private final List<Item> batch = new ArrayList<>();
    private long batchBytes;
    private long written;
    private Totals totals = Totals.NONE;

    private Backup(Cluster cluster, DumpStream.Writer out, LongConsumer progress) {
        this.cluster = cluster;
        this.out = out;
        this.progress = progress;
    }

    /**
     * Writes a backup. After a failure, what has been written is none.
     *
     * @param progress is told how many items have been written so far
     * @throws io.pgas.RankUnavailableException if a rank's heap cannot be reached
     * @throws SnapshotLostException if a replicated shard has changed hands meanwhile
     */
    public static Totals write(Cluster cluster, OutputStream target, LongConsumer progress) throws IOException {
        boolean isReplicated = !cluster.ranks().equals(cluster);
        if (!isReplicated) {
            return dump(cluster, target, progress);
        }
        try (ServiceSnapshot snapshot = ServiceSnapshot.take(cluster)) {
            return dump(snapshot, target, progress);
        }
    }

    private static Totals dump(Cluster cluster, OutputStream target, LongConsumer progress) throws IOException {
        try {
            Backup backup =
                    new Backup(cluster, new DumpStream.Writer(target, new SecureRandom().nextLong() | 1), progress);
            Inventory.names(cluster).forEach(backup::dumpIfLive);
            backup.out.finish();
            return backup.totals;
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    private void dumpIfLive(Structure name) {
        Registration found = name.lookUp();
        if (found == null || found.stage() != Stage.LIVE) {
            return;
        }
        Descriptor descriptor = found.descriptor();
        if (!descriptor.isReadable()) {
            throw new PgasException(descriptor + " is stored in format " + descriptor.format()
                    + ", which this release cannot read; take the backup with the release that created it");
        }
        Structure structure = Structure.listed(cluster, descriptor);
        long before = written;
        out.begin(descriptor.placed(storedPlacement(descriptor), descriptor.parameter()));
        try {
            dumpShards(structure);
        } catch (IllegalStateException perhapsDestroyed) {
            if (isLive(structure)) {
                throw perhapsDestroyed;
            }
            batch.clear();
            batchBytes = 0;
        }
        // A destroyer may have dropped parts before the dump came to them.
        boolean kept = isLive(structure);
        out.end(kept);
        if (kept) {
            totals = totals.plusStructure(written - before);
        }
    }

    private void dumpShards(Structure structure) {
        Descriptor descriptor = structure.descriptor();
        IntStream.range(
                        descriptor.placement().firstRank(),
                        descriptor.placement().endRank())
                .filter(structure::hasPartOn)
                .forEach(rank -> {
                    int stored = storedRank(descriptor, rank);
                    descriptor.kind().contents().dump(structure, rank, item -> add(stored, item));
                    flush(stored);
                });
    }

    private Placement storedPlacement(Descriptor descriptor) {
        Placement placement = descriptor.placement();
        return new Placement(storedRank(descriptor, placement.firstRank()), placement.ranks());
    }

    /** A structure with one part is stored under its nominal rank, which users know as its home, and not under its shard. */
    private int storedRank(Descriptor descriptor, int rank) {
        return descriptor.placement().ranks() == 1 ? cluster.nominalRank(rank) : rank;
    }

    private void add(int rank, Item item) {
        batch.add(item);
        batchBytes += item.bytes();
        if (Batches.isFull(batch.size(), batchBytes)) {
            flush(rank);
        }
    }

    private void flush(int rank) {
        if (!batch.isEmpty()) {
            out.items(rank, batch);
            written += batch.size();
            progress.accept(written);
            batch.clear();
            batchBytes = 0;
        }
    }

    private static boolean isLive(Structure structure) {
        Registration now = structure.lookUp();
        return now != null
                && now.stage() == Stage.LIVE
                && now.descriptor().id() == structure.descriptor().id();
    }
}

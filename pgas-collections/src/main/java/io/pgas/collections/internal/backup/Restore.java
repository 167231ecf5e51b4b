package io.pgas.collections.internal.backup;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.names.RestoredName;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads a backup into a running cluster of any size, in four phases: it checks that no name is taken, reserves every name, loads every
 * structure, and publishes them all. {@link RestoredName} has one structure's steps.
 *
 * <p><b>Correctness.</b> Nobody can open a structure before it is published, and none is published before all are loaded. Each carries the
 * id of its backup. So after a kill the next restore of that backup can tell what it finds. A structure that is being loaded is made anew,
 * and one that is loaded is kept. One that is published may have been written to since, and is never touched: it shows that the killed
 * restore was in its last phase, provided that another still awaits publication. Otherwise that restore had finished, and the name is taken.
 */
public final class Restore {
    private static final int MOST_NAMES_SHOWN = 5;

    private final Cluster cluster;
    private final CheckedBackup backup;
    private final LongConsumer progress;

    /** The structures that this restore has made, by name. */
    private final Map<String, Descriptor> reserved = new HashMap<>();

    private final List<Descriptor> unpublished = new ArrayList<>();

    private Restore(Cluster cluster, CheckedBackup backup, LongConsumer progress) {
        this.cluster = cluster;
        this.backup = backup;
        this.progress = progress;
    }

    /**
     * Restores a backup, or finishes a restore of it that was killed.
     *
     * @param progress is told how many of the backup's items have been dealt with so far
     * @throws PgasException if a name exists, before anything is changed; or if there is no room or a rank is unavailable
     */
    public static void run(Cluster cluster, CheckedBackup backup, LongConsumer progress) throws IOException {
        new Restore(cluster, backup, progress).run();
    }

    /** Destroys the structures of every restore that has not finished, and returns how many there were. */
    public static long abandonAll(Cluster cluster) {
        long abandoned = 0;
        for (Structure name : Inventory.names(cluster)) {
            Registration found = name.lookUp();
            if (found != null
                    && found.stage().isRestoring()
                    && new RestoredName(cluster, found.descriptor()).abandon(found.stage())) {
                abandoned++;
            }
        }
        return abandoned;
    }

    private void run() throws IOException {
        IntStream.range(0, cluster.size()).forEach(cluster::route);
        List<Descriptor> missing = checkNames();
        try {
            reserveAndLoad(missing);
            publish();
        } catch (IllegalStateException failure) {
            if (!Objects.equals(failure.getMessage(), Pool.destroyed().getMessage())) {
                throw failure;
            }
            // What this restore has loaded may now be the other's to publish, so it stays.
            throw new PgasException(
                    "another restore has taken over or abandoned a structure of this one; run one at a time", failure);
        }
    }

    /** Returns the structures that are yet to be published. Changes nothing. */
    private List<Descriptor> checkNames() {
        List<Descriptor> missing = new ArrayList<>();
        List<Descriptor> taken = new ArrayList<>();
        boolean isUnfinished = false;
        for (Descriptor dumped : backup.structures()) {
            Descriptor wanted = dumped.kind().contents().resize(dumped, cluster).withOrigin(backup.id());
            Registration found = Structure.listed(cluster, wanted).lookUp();
            if (found != null && found.stage() == Stage.LIVE) {
                taken.add(found.descriptor());
            } else {
                missing.add(wanted);
                isUnfinished |= found != null && isLoadedFromThisBackup(found);
            }
        }
        boolean allAreFromThisBackup = taken.stream().allMatch(structure -> structure.origin() == backup.id());
        if (taken.isEmpty() || (allAreFromThisBackup && isUnfinished)) {
            return missing;
        }
        if (allAreFromThisBackup && missing.isEmpty()) {
            throw new PgasException(backup.name() + " has been restored into this service already, so its names exist: "
                    + describe(taken) + ". Nothing was changed. To restore it again, destroy those first");
        }
        throw namesExist(taken);
    }

    private void reserveAndLoad(List<Descriptor> missing) throws IOException {
        try {
            missing.forEach(this::reserve);
            backup.readInto(new Loading());
        } catch (PgasException | IOException failure) {
            if (!tryToAbandon()) {
                throw new PgasException(
                        failure.getMessage()
                                + ". The restore is unfinished: run it again, or run 'pgas restore --abandon'",
                        failure);
            }
            if (failure instanceof OutOfGlobalMemoryException) {
                throw new PgasException(
                        "the service has no room for " + backup.name() + ", so nothing was restored: "
                                + failure.getMessage(),
                        failure);
            }
            throw failure;
        }
    }

    private void reserve(Descriptor wanted) {
        Descriptor proposal = wanted.withId(new SecureRandom().nextLong());
        // Noted first, since a reservation whose reply is lost may have been made.
        reserved.put(proposal.name(), proposal);
        while (true) {
            Registration found = new RestoredName(cluster, proposal).reserve();
            if (found.descriptor().id() == proposal.id()) {
                unpublished.add(proposal);
                return;
            }
            if (isLoadedFromThisBackup(found)) {
                reserved.remove(proposal.name());
                unpublished.add(found.descriptor());
                return;
            }
            if (found.stage().isRestoring()) {
                new RestoredName(cluster, found.descriptor()).abandon(found.stage());
            } else if (found.stage() == Stage.DYING) {
                Structure.listed(cluster, found.descriptor()).destroy();
            } else {
                throw namesExist(List.of(found.descriptor()));
            }
        }
    }

    private void publish() {
        try {
            unpublished.forEach(structure -> new RestoredName(cluster, structure).publish());
        } catch (PgasException failure) {
            throw new PgasException(failure.getMessage() + ". The restore is unfinished: run it again", failure);
        }
    }

    /** Destroys what this restore has made, and tells whether it could. */
    private boolean tryToAbandon() {
        try {
            for (Descriptor structure : reserved.values()) {
                RestoredName name = new RestoredName(cluster, structure);
                if (!name.abandon(Stage.LOADING)) {
                    name.abandon(Stage.LOADED);
                }
            }
            return true;
        } catch (RankUnavailableException unavailable) {
            return false;
        }
    }

    private boolean isLoadedFromThisBackup(Registration found) {
        return found.stage() == Stage.LOADED && found.descriptor().origin() == backup.id();
    }

    private PgasException namesExist(List<Descriptor> taken) {
        return new PgasException(
                "names in " + backup.name() + " exist in this service already: " + describe(taken)
                        + ". Nothing was restored. Destroy those first, or restore into a new service before its clients start");
    }

    private static String describe(List<Descriptor> structures) {
        return structures.stream()
                        .limit(MOST_NAMES_SHOWN)
                        .map(Descriptor::toString)
                        .collect(Collectors.joining(", "))
                + (structures.size() > MOST_NAMES_SHOWN
                        ? " and " + (structures.size() - MOST_NAMES_SHOWN) + " more"
                        : "");
    }

    /** Loads the structures that this restore has reserved, and passes over the others. */
    private final class Loading implements DumpSink {
        private @Nullable Descriptor structure;
        private Contents.@Nullable Loader loader;
        private long done;

        @Override
        public void begin(Descriptor dumped) {
            Descriptor own = reserved.get(dumped.name());
            structure = own;
            loader = own == null ? null : own.kind().contents().loader(Structure.listed(cluster, own));
        }

        @Override
        public void items(int rank, List<Item> batch) {
            if (loader != null) {
                loader.load(rank, batch);
            }
            done += batch.size();
            progress.accept(Math.min(done, backup.totals().items()));
        }

        @Override
        public void end(boolean kept) {
            if (structure != null) {
                new RestoredName(cluster, structure).markLoaded();
            }
        }
    }
}

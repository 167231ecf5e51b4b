package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Copies;
import io.pgas.internal.cluster.Pinned;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.HolderContact;
import io.pgas.internal.host.HolderFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the start of a service's rank does about copies. How many a service keeps is settled at its first start. */
final class HolderStart {
    private HolderStart() {}

    /** Stores what is known before the rank has a heap, so that a kill in between cannot leave what looks like one copy. */
    static void prepare(Settings settings, ClusterDirectory directory, Pinned pins) throws IOException {
        HolderFiles files = new HolderFiles(directory.path(), settings.rank());
        Copies copies = files.settled();
        if (copies == null) {
            copies = choose(settings, files);
            files.store(copies);
        } else if (settings.copies() != 0 && settings.copies() != copies.count()) {
            throw new PgasException("PGAS_COPIES is " + settings.copies() + ", but the service in " + directory.path()
                    + " was founded with " + copies.count() + "; unset it, or move the data to a new service with"
                    + " 'pgas backup' and 'pgas restore'");
        }
        if (copies.equals(Copies.ONE)) {
            return;
        }
        if (!settings.networked()) {
            throw new PgasException("the service in " + directory.path()
                    + " keeps three copies, which takes the network; set PGAS_SEEDS");
        }
        HolderContact.write(directory.path(), settings);
        if (copies.isReplicated()) {
            discardUnfitHeap(settings, directory.heapFile(settings.rank()), files, pins);
        }
    }

    /** Returns what a rank that has been {@linkplain #prepare prepared} starts with. */
    static Copies known(Settings settings, Path directory) {
        HolderFiles files = new HolderFiles(directory, settings.rank());
        try {
            Copies copies = files.settled();
            if (copies == null) {
                return Copies.open(files.host());
            }
            long service = files.service();
            return copies.isReplicated() && service != settings.abandonedService() ? Copies.three(service) : copies;
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot read " + directory + " (" + failure.getMessage() + "); check PGAS_DIR", failure);
        }
    }

    private static Copies choose(Settings settings, HolderFiles files) throws IOException {
        if (settings.copies() > 1 || settings.isLateHolder() || files.service() != 0) {
            return Copies.three(0);
        }
        return settings.copies() == 0 && settings.mayReplicate() ? Copies.open(files.host()) : Copies.ONE;
    }

    /** A holder's heap has only segments, which end with each start. So one that would be refused is replaced instead. */
    private static void discardUnfitHeap(Settings settings, Path path, HolderFiles files, Pinned pins)
            throws IOException {
        if (HeapFile.peek(path) == null) {
            return;
        }
        try (StoredHeap heap = HeapAdmission.lock(settings, path)) {
            boolean wentBack = heap.isCopy() || pins.isOlderCopy(heap.mark());
            if (wentBack) {
                files.setOutdated(true);
            }
            if (wentBack || heap.distrust() != null) {
                Files.delete(path);
            }
        }
    }
}

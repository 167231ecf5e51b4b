package io.pgas.internal.runtime;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.Format1Heap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.heap.ZoneSizes;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.memory.Damage;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a rank's heap of format 1 by one of the present format, with the same identity and contents.
 *
 * <p><b>Correctness.</b> The old file is only read, and is locked so that no process of any release can map it meanwhile. The new one is
 * filled under another name, which nobody else opens and which every start removes. It is synced, and then takes the old one's name in
 * one step. So after a kill at any step the name leads to the old heap as it was, or to a complete new one.
 */
final class HeapMigration {
    private static final System.Logger LOG = System.getLogger("io.pgas");

    private HeapMigration() {}

    /**
     * Returns null once the heap's name leads to the new heap; or else what is damaged in the old one.
     *
     * @throws PgasException if there is no room, with the old heap unchanged
     */
    static @Nullable String run(Settings settings, ClusterDirectory directory, StoredHeap old) throws IOException {
        Path unfinished = directory.unfinishedHeapFile(settings.rank());
        LOG.log(Level.INFO, "migrating " + old.path() + " from heap format 1");
        try {
            fill(settings, unfinished, old);
            StoredHeap.markNew(unfinished);
            directory.installHeap(settings.rank());
            return null;
        } catch (OutOfGlobalMemoryException | IOException failure) {
            throw new PgasException(
                    "rank " + settings.rank() + " cannot migrate " + old.path() + " from heap format 1 ("
                            + failure.getMessage()
                            + "). The file is unchanged. Migrating takes room for a second copy of it, about "
                            + Math.ceilDiv(old.allocatedBytes(), 1 << 20)
                            + " MiB: make that much room, or copy the directory with"
                            + " 'cp -a --sparse=always' to a larger file system and set PGAS_DIR; then start the rank again",
                    failure);
        } catch (PgasException failure) {
            if (!Damage.is(failure)) {
                throw failure;
            }
            return Damage.clauseOf(failure);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    /** A heap may hold more than its limit, which is set again when the rank takes the heap over. */
    private static void fill(Settings settings, Path unfinished, StoredHeap old) throws IOException {
        long zoneBytes =
                Math.max(Startup.zoneBytes(settings), ZoneSizes.forLimit(old.allocatedBytes(), settings.size(), true));
        HeapHeader header = new HeapHeader(old.mark().uuid(), settings.rank(), settings.size(), true, zoneBytes);
        try (HeapFile file = HeapFile.create(unfinished, header, zoneBytes)) {
            file.memory().setLimitIsChosen(settings.heapLimit() != 0);
            Format1Heap.copy(old, file.heap());
            // Those who map the heap need a limit even if the rank is killed before it has taken over.
            file.heap().setLimit(Startup.limit(settings, unfinished, header));
        }
    }
}

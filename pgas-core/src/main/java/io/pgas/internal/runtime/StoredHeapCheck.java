package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapCheck;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.MetadataCheck;
import io.pgas.internal.heap.PrivateMemory;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.PoolCheck;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.reclaim.HazardCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;

/**
 * Checks the structure of a stored heap that nobody is writing: the core's tables and pools, then each {@link HeapCheck}.
 * It maps, locks and changes nothing, takes time in proportion to the heap's contents, and ends whatever the bytes are.
 * It cannot tell whether the bytes of a value or a segment are those that were written.
 */
public final class StoredHeapCheck {
    private StoredHeapCheck() {}

    /** Returns what is damaged, or nothing. What killed processes leave behind is no damage. */
    public static List<String> problems(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            FormattedHeap heap;
            try {
                heap = checkCore(path, file);
            } catch (PgasException damage) {
                return List.of(Damage.clauseOf(damage));
            }
            return checkStructures(path, heap);
        } catch (UncheckedIOException unreadable) {
            throw unreadable.getCause();
        }
    }

    private static FormattedHeap checkCore(Path path, FileChannel file) throws IOException {
        Damage.require(file.size() >= HeapHeader.CONTROL_BYTES, "the file has been cut short");
        HeapHeader header = HeapHeader.read(new PrivateMemory(file, file.size())::getLongPlain, path.toString());
        Damage.require(file.size() >= header.fileBytes(), "the file has been cut short");
        MetadataCheck metadata = new MetadataCheck(new PrivateMemory(file, header.fileBytes()), header);
        FormattedHeap heap = metadata.open();
        HazardCheck.run(heap, metadata);
        PoolCheck.run(Pools.of(heap));
        return heap;
    }

    private static List<String> checkStructures(Path path, FormattedHeap heap) {
        List<HeapCheck> checks = ServiceLoader.load(HeapCheck.class, StoredHeapCheck.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        if (checks.isEmpty() && Pools.of(heap).anchor() != null) {
            System.getLogger("io.pgas")
                    .log(Level.WARNING, "the collections in " + path + " are not checked without pgas-collections");
        }
        return checks.stream().flatMap(check -> check.problems(heap).stream()).toList();
    }
}

package io.pgas.internal.runtime;

import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.linux.BootClock;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.ordered.CopyHeader;
import io.pgas.internal.ordered.MappedCopy;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.route.LocalCopy;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The copies of replicated shards that this process can read, in the files of the holders on its host. It takes no lock on a file and
 * never writes to one. A file is mapped only while its holder runs, who has by then ended any lease from before a reboot.
 */
final class LocalCopies implements AutoCloseable {
    /** Each takes 2 TiB of addresses. */
    private static final int MOST_FILES = 4;

    private record Mapping(SharedFile file, long start, List<MappedCopy> copies) {}

    private final Path directory;
    private final IntSupplier ranks;
    private final IntPredicate runsHere;
    private final IntPredicate isOfThisService;
    private final BootClock clock = new BootClock();
    private final Map<Integer, Mapping> byRank = new HashMap<>();
    private final AtomicReferenceArray<@Nullable MappedCopy> byShard = new AtomicReferenceArray<>(Replication.SHARDS);
    private boolean closed;

    LocalCopies(Path directory, IntSupplier ranks, IntPredicate runsHere, IntPredicate isOfThisService) {
        this.directory = directory;
        this.ranks = ranks;
        this.runsHere = runsHere;
        this.isOfThisService = isOfThisService;
    }

    @Nullable
    LocalCopy of(int shard) {
        return byShard.get(shard);
    }

    /** Follows the holders' starts and the moves of shards. Call it a few times a second. */
    synchronized void refresh() {
        for (int rank = 0; rank < ranks.getAsInt() && !closed; rank++) {
            try {
                refresh(rank);
            } catch (IOException | RuntimeException failure) {
                System.getLogger("io.pgas").log(Level.DEBUG, "reads go to the primaries, not to rank " + rank, failure);
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(byRank.keySet()).forEach(this::unmap);
    }

    private void refresh(int rank) throws IOException {
        Mapping mapping = byRank.get(rank);
        if (mapping != null && (mapping.file.isDisplaced() || !isOfThisService.test(rank))) {
            unmap(rank);
        } else if (mapping != null) {
            adopt(mapping);
        } else if (byRank.size() < MOST_FILES && runsHere.test(rank) && isOfThisService.test(rank)) {
            byRank.put(rank, map(Replication.copiesFile(directory, rank)));
            refresh(rank);
        }
    }

    private void adopt(Mapping mapping) throws IOException {
        for (int shard = 0; shard < Replication.SHARDS; shard++) {
            MappedCopy known = byShard.get(shard);
            long first = mapping.start + shard * CopyHeader.COPY_BYTES;
            // Reading a hole would back it. A first page that has been reserved stays so.
            if ((known == null || !known.hasLease())
                    && mapping.file.nextData(first) == first
                    && (known == null || mapping.copies.get(shard).hasLease())) {
                byShard.set(shard, mapping.copies.get(shard));
            }
        }
    }

    private Mapping map(Path path) throws IOException {
        SharedFile file = SharedFile.open(path);
        try {
            HeapHeader header = HeapFile.readHeader(file);
            long start = header.poolZone().start();
            MemorySegment bytes = file.map(header.fileBytes()).asSlice(start).asReadOnly();
            List<MappedCopy> copies = new ArrayList<>();
            while (copies.size() < Replication.SHARDS) {
                copies.add(new MappedCopy(bytes, copies.size(), clock));
            }
            return new Mapping(file, start, copies);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    private void unmap(int rank) {
        Mapping mapping = byRank.remove(rank);
        if (mapping != null) {
            for (int shard = 0; shard < Replication.SHARDS; shard++) {
                byShard.compareAndSet(shard, mapping.copies.get(shard), null);
            }
            mapping.file.close();
        }
    }
}

package io.pgas.replication.internal.holder;

import io.pgas.PgasException;
import io.pgas.internal.heap.CgroupRoom;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.RawZone;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.ordered.CopyHeader;
import io.pgas.internal.ordered.Replication;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.copy.Storage;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The file in which a holder keeps all its copies, side by side. It has a heap's header, and so a heap's limit, and is sealed and
 * trusted as a heap is. One that is not trusted is set aside: its copies are members of nothing, and are filled again.
 */
final class CopiesFile implements AutoCloseable {
    /** Part of the stored format, and the same on every holder whatever its limit. A shard holds at most 62 GiB. */
    static final Layout LAYOUT =
            new Layout(CopyHeader.POOLS.end(), CopyHeader.COPY_BYTES - CopyHeader.POOLS.end(), 128 << 10);

    /** What the copies leave free for their logs and for the entries that are on their way. */
    private static final long MARGIN_BYTES = 2 << 20;

    /** Asking the cgroups reads several files, and what other processes hold changes slowly. */
    private static final long CGROUP_PERIOD_NANOS = 1_000_000_000;

    private final HeapFile file;
    private final RawZone zone;
    private final CgroupRoom cgroups;
    private final boolean sparesJvms;

    /** The most that the copies could have when the file system was last asked. */
    private long capacity;

    /** The same for the memory cgroups. */
    private long cgroupCapacity = Long.MAX_VALUE;

    private long cgroupsAskedAt = System.nanoTime() - CGROUP_PERIOD_NANOS;

    CopiesFile(Replication.Context context) throws IOException {
        Path path = Replication.copiesFile(context.directory(), context.rank());
        HolderFiles files = new HolderFiles(context.directory(), context.rank());
        long bytes = Replication.SHARDS * LAYOUT.bytes();
        HeapFile trusted = Files.size(path) == 0 ? null : openIfTrusted(path, files);
        if (trusted == null) {
            Path unfinished = path.resolveSibling(path.getFileName() + ".new");
            Files.deleteIfExists(unfinished);
            // A heap's two zones lie side by side.
            HeapFile.create(unfinished, new HeapHeader(UUID.randomUUID(), 0, 1, true, bytes / 2), bytes)
                    .close();
            StoredHeap.markNew(unfinished);
            Files.move(unfinished, path, StandardCopyOption.ATOMIC_MOVE);
            trusted = openIfTrusted(path, files);
        }
        if (trusted == null) {
            throw new IOException(path + " has been replaced while it was being made");
        }
        this.file = trusted;
        this.zone = new RawZone(trusted);
        this.cgroups = CgroupRoom.ofThisProcess(path);
        this.sparesJvms = context.limit() == 0;
        zone.setLimit(sparesJvms ? cgroups.limit(bytes) : context.limit(), !sparesJvms);
        measureRoom();
    }

    Storage storageOf(int shard) {
        return new Part(zone, shard * LAYOUT.bytes());
    }

    /** Asks the file system and the cgroups how much is free, which takes too long to do for every entry. */
    void measureRoom() {
        if (System.nanoTime() - cgroupsAskedAt >= CGROUP_PERIOD_NANOS) {
            cgroupsAskedAt = System.nanoTime();
            try {
                cgroupCapacity = zone.reservedBytes() + Math.clamp(cgroups.room(sparesJvms), 0, zone.limit());
            } catch (IOException unreadable) {
                System.getLogger("io.pgas").log(Level.DEBUG, "cannot read the limits of the memory cgroup", unreadable);
            }
        }
        capacity = Math.min(zone.reservedBytes() + zone.room(), cgroupCapacity);
    }

    /** Returns how much more the copies' images may take. */
    long room() {
        return capacity - zone.reservedBytes() - MARGIN_BYTES;
    }

    long reservedBytes() {
        return zone.reservedBytes();
    }

    long limitBytes() {
        return Math.min(zone.limit(), capacity);
    }

    @Override
    public void close() {
        file.close();
    }

    private static @Nullable HeapFile openIfTrusted(Path path, HolderFiles files) throws IOException {
        String distrust;
        try (StoredHeap stored = StoredHeap.tryLock(path)) {
            if (stored == null) {
                throw new IOException(path + " is locked by another process");
            }
            if (stored.isCopy()) {
                // Mapping the file ends the evidence.
                files.setOutdated(true);
            }
            distrust = stored.distrust();
            if (distrust == null) {
                return stored.map();
            }
        } catch (PgasException unreadable) {
            throw new IOException(unreadable.getMessage(), unreadable);
        }
        Path aside = path.resolveSibling(path.getFileName() + ".lost");
        Files.deleteIfExists(aside);
        // A link, so that the rank has a file of that name at every moment.
        Files.createLink(aside, path);
        System.getLogger("io.pgas")
                .log(
                        Level.WARNING,
                        path + " " + distrust + ", so its copies are filled again from other" + " holders. It is now "
                                + aside + "; remove that to free its room, once 'pgas status --ready' succeeds");
        return null;
    }

    /** One copy's addresses. */
    private record Part(RawZone zone, long base) implements Storage {
        @Override
        public long getLong(long address) {
            return zone.getLong(at(address, Long.BYTES));
        }

        @Override
        public void putLong(long address, long value) {
            zone.putLong(at(address, Long.BYTES), value);
        }

        @Override
        public void read(long address, byte[] into, int offset, int length) {
            zone.read(at(address, length), into, offset, length);
        }

        @Override
        public void write(long address, byte[] from, int offset, int length) {
            zone.write(at(address, length), from, offset, length);
        }

        @Override
        public void reserve(long address, long length) {
            zone.reserve(at(address, length), length);
        }

        @Override
        public void release(long address, long length) {
            zone.release(at(address, length), length);
        }

        @Override
        public @Nullable Zone nextReserved(long address, int mostBytes) {
            Zone run = zone.nextReserved(base + address, base + LAYOUT.bytes(), mostBytes);
            return run == null ? null : new Zone(run.start() - base, run.bytes());
        }

        private long at(long address, long length) {
            return base + Objects.checkFromIndexSize(address, length, LAYOUT.bytes());
        }
    }
}

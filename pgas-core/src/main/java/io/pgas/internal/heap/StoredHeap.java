package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Zone;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A service's heap that is locked for use and not yet mapped. Nothing is written to it before {@link #map}.
 *
 * <p><b>Correctness.</b> The algorithms survive a kill at any step, but not pages of different moments, which a power cut or a copy
 * under writers leaves. So a heap is trusted in two cases only. Its session began in this boot and in this file, so that the kernel
 * has kept every write. Or it is sealed and matches its checksum. {@link TrustMark} has the words that say which.
 *
 * <p>A <i>session</i> lasts from the first process mapping the heap until the last one leaves. Every mapper holds a shared lock on
 * byte 0, so an exclusive lock there proves that nobody can write. A process that gets the exclusive lock verifies the heap, syncs a
 * new session to the disk, locks the byte that stands for that session, and only then downgrades byte 0. One that gets only a shared
 * lock joins if another holds the session's byte, which proves that those steps are done; otherwise it tries again. So a kill at any
 * step leaves the heap as it was or in a session of this boot, and nothing is written while the disk still says "sealed".
 *
 * <p>A mapper that leaves first drops its mapping and its locks. Then it tries for the exclusive lock through another opening of the
 * file, and if it gets it, <i>seals</i> the heap: it syncs it and stores its checksum. Of several that leave together the last always
 * gets the lock, unless a new mapper comes first, which then seals when it leaves.
 */
public final class StoredHeap implements AutoCloseable {
    private static final long IN_USE = 0;

    /** Mappers lock the bytes between {@link #IN_USE} and this one. */
    private static final long FIRST_SESSION_BYTE = 1L << 62;

    private static final long UNMAPPING_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long UNMAPPING_RETRY_NANOS = 200_000;

    private final SharedFile file;
    private final TrustMark mark;
    private final boolean alone;
    private boolean renewed;
    private boolean mapped;

    private StoredHeap(SharedFile file, TrustMark mark, boolean alone) {
        this.file = file;
        this.mark = mark;
        this.alone = alone;
    }

    /**
     * Returns null while another process verifies, migrates or seals the heap.
     *
     * @throws PgasException if the header is unreadable, or the processes that have the file mapped cannot be joined
     */
    public static @Nullable StoredHeap tryLock(Path path) throws IOException {
        SharedFile file = SharedFile.open(path);
        StoredHeap locked = null;
        try {
            HeapFile.readHeader(file);
            if (file.tryLock(IN_USE)) {
                locked = first(file);
            } else if (file.tryLockShared(IN_USE)) {
                locked = tryToJoin(file);
            }
            return locked;
        } finally {
            if (locked == null) {
                file.close();
            }
        }
    }

    /** Begins the first session of a heap that the caller has just formatted, under a name that nobody else opens. */
    public static void markNew(Path path) throws IOException {
        try (SharedFile file = SharedFile.open(path)) {
            beginSession(file, TrustMark.read(file));
        }
    }

    /**
     * Seals a heap unless somebody still has it mapped, and closes the file.
     *
     * @param mapper the caller's number in the mapping that it has just closed
     */
    static void sealIfLast(SharedFile file, long mapper) {
        try (file) {
            // A copy that another thread had under way keeps the mapping, and so its locks, for a moment.
            long start = System.nanoTime();
            while (file.isLockedByAnother(mapper, 1) && System.nanoTime() - start < UNMAPPING_NANOS) {
                LockSupport.parkNanos(UNMAPPING_RETRY_NANOS);
            }
            if (!file.isUnlinked() && file.tryLock(IN_USE) && !file.isLockedByAnother(0, 0)) {
                seal(file);
            }
        } catch (IOException | PgasException failure) {
            System.getLogger("io.pgas")
                    .log(Level.WARNING, "cannot seal " + file.path() + ", so a reboot will find it untrusted", failure);
        }
    }

    public TrustMark mark() {
        return mark;
    }

    /** Tells whether no other process has the heap mapped. None can come before {@link #map}. */
    public boolean isAlone() {
        return alone;
    }

    /** Tells whether this is a {@link Format1Heap}, which cannot be mapped. Such a heap is locked against every other process. */
    public boolean needsMigration() {
        return Format1Heap.has(mark::word);
    }

    public Path path() {
        return file.path();
    }

    public HeapHeader header() throws IOException {
        return HeapFile.readHeader(file);
    }

    /** Returns how much storage the file takes. */
    public long allocatedBytes() throws IOException {
        return file.allocatedBytes();
    }

    boolean isRenewed() {
        return renewed;
    }

    /** Tells whether this is another file than the heap was last used in. */
    public boolean isCopy() throws IOException {
        return alone && mark.isMarked() && !FileIdentity.isSameFile(file, mark.file());
    }

    /** Says, after the heap's name, why the heap is not trusted; null if it is. Format 1 need not have a mark. */
    public @Nullable String distrust() throws IOException {
        if (!alone) {
            return null;
        }
        if (!mark.isMarked()) {
            return needsMigration() ? null : "has lost the mark that says how it was left";
        }
        if (mark.session() != 0) {
            return distrustInSession(file, mark);
        }
        long length = needsMigration() ? Format1Heap.fileBytes(header()) : header().fileBytes();
        return HeapChecksum.of(file, length) == mark.proof()
                ? null
                : "does not match the checksum that it was sealed with";
    }

    /**
     * Has {@link #map} make this the next epoch's heap, under a new UUID, so that nothing that was learned of the old one holds.
     *
     * @param known the heap's id as the operator gave it
     * @param laterStart a start of the old heap that the next one must follow, or 0
     */
    public void renew(long known, long laterStart) {
        int behind = laterStart == 0
                ? 0
                : Lineage.distance(laterStart, mark.lineage().latest());
        mark.renew(HeapId.renew(mark.uuid(), known), HeapId.nextEpoch(known), Math.max(0, behind));
        renewed = true;
    }

    /** Maps the heap, which the caller has found trustworthy. Closing the result seals it, if that is the last mapping. */
    public HeapFile map() throws IOException {
        return map(0);
    }

    /** Does the same for the heap's owner, and first enlarges its zones to that size if nobody else has it mapped. */
    public HeapFile map(long zoneBytes) throws IOException {
        assert !mapped && !needsMigration();
        if (alone) {
            beginSession(file, mark);
            restoreCorePages();
            growZones(zoneBytes);
        }
        if (!file.tryLockShared(sessionByte(mark)) || !file.tryLockShared(IN_USE)) {
            throw new IOException(file.path() + " is locked by a program other than pgas");
        }
        mapped = true;
        HeapFile heap = HeapFile.map(file, mark.session());
        if (renewed) {
            heap.heap().table().skipGenerations();
        }
        return heap;
    }

    /** Lets go of a heap that has not been mapped. */
    @Override
    public void close() {
        if (!mapped) {
            file.close();
        }
    }

    /**
     * Gives back the pages around the header and the metadata that reading has backed, as a core dump does, and backs those
     * that a sparse copy has left as holes. Nobody else may be adding metadata meanwhile.
     */
    private void restoreCorePages() throws IOException {
        HeapHeader header = HeapFile.readHeader(file);
        Zone metadata = header.metadataZone();
        long top = Math.clamp(mark.word(HeapHeader.METADATA_TOP), metadata.start() + 1, metadata.end());
        file.punchHole(HeapHeader.CONTROL_BYTES, metadata.start() - HeapHeader.CONTROL_BYTES);
        if (top < metadata.end()) {
            file.punchHole(top, metadata.end() - top);
        }
        Backing backing = new Backing(file);
        backing.back(0, HeapHeader.CONTROL_BYTES);
        backing.back(metadata.start(), top - metadata.start());
    }

    /**
     * The pools grow into the addresses of the segments, which the owner's start ends in any case. Each step can be repeated, and
     * the last makes the change.
     */
    private void growZones(long zoneBytes) throws IOException {
        HeapHeader header = header();
        if (zoneBytes <= header.zoneBytes()) {
            return;
        }
        try (HeapFile old = HeapFile.map(file.reopen(), 0)) {
            old.heap().table().withdrawAll();
            file.punchHole(header.segmentZone().start(), header.segmentZone().bytes());
            file.setLength(header.withZoneBytes(zoneBytes).fileBytes());
            old.memory().putLongVolatile(HeapHeader.ZONE_BYTES, zoneBytes);
        }
    }

    private static StoredHeap first(SharedFile file) throws IOException {
        TrustMark mark = TrustMark.read(file);
        // A process of an earlier release heeds no lock but that of its own byte, so all are taken to keep it out.
        if (Format1Heap.has(mark::word) ? !file.tryLockAll() : file.isLockedByAnother(0, 0)) {
            throw mappedByEarlierRelease(file);
        }
        return new StoredHeap(file, TrustMark.read(file), true);
    }

    private static PgasException mappedByEarlierRelease(SharedFile file) {
        return new PgasException(file.path() + " is mapped by a process of an earlier release of pgas;"
                + " stop every such rank and client on this host, and start again");
    }

    private static @Nullable StoredHeap tryToJoin(SharedFile file) throws IOException {
        TrustMark mark = TrustMark.read(file);
        if (Format1Heap.has(mark::word)) {
            if (file.isLockedByAnother(FIRST_SESSION_BYTE, 0)) {
                throw mappedByEarlierRelease(file);
            }
            return null;
        }
        long session = sessionByte(mark);
        if (file.isLockedByAnother(FIRST_SESSION_BYTE, session - FIRST_SESSION_BYTE)
                || file.isLockedByAnother(session + 1, 0)) {
            throw new PgasException(file.path() + " has been overwritten with a copy while processes had it mapped;"
                    + " stop every rank and client on this host, and start them again");
        }
        return file.isLockedByAnother(session, 1) ? new StoredHeap(file, mark, false) : null;
    }

    private static void beginSession(SharedFile file, TrustMark mark) throws IOException {
        mark.beginSession(FileIdentity.boot(), FileIdentity.register(file));
        mark.store(file);
    }

    /** The mark is verified again, since the file may have been overwritten under its mappers. */
    private static void seal(SharedFile file) throws IOException {
        HeapHeader header = HeapFile.readHeader(file);
        TrustMark mark = TrustMark.read(file);
        if (mark.session() != 0 && distrustInSession(file, mark) == null) {
            file.sync();
            mark.seal(HeapChecksum.of(file, header.fileBytes()));
            mark.store(file);
        }
    }

    private static @Nullable String distrustInSession(SharedFile file, TrustMark mark) throws IOException {
        if (mark.proof() != FileIdentity.boot()) {
            return "was in use when its host went down, or when it was copied from another host";
        }
        return FileIdentity.isSameFile(file, mark.file()) ? null : "is a copy of a heap that was in use, or unsealed";
    }

    private static long sessionByte(TrustMark mark) {
        return FIRST_SESSION_BYTE + 1 + (mark.session() >>> 3);
    }
}

package io.pgas.internal.cluster;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.PgasException;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The file through which the ranks that share a directory find each other and learn of each other's death. Format 1:
 *
 * <pre>
 * header, 512 bytes:   0 format version, written last    8 cluster size    16 1 if a service
 * each rank, 512:      0 state: starts (bits 8 and up), {@link Phase} (bits 0 to 7)
 *                      8 collectives completed; in a service, the {@link HeapId} pinned for the rank, wherever it runs
 *                     16 the rank for whose sake it gave up a collective, plus one; in a service, its pinned start
 *                     24 {@link RankRecord}, written before the phase becomes RUNNING
 *                    504 in a service, the pinned age of its heap in this directory
 * locks:               byte 0 while joining, leaving or removing; byte 1 + rank for as long as that rank lives
 * </pre>
 */
public final class Roster {
    /** The words in which a service remembers each rank's heap. {@link HeapPins} explains them. */
    enum Pin {
        HEAP(8),
        START(16),
        AGE(504);

        private final int offset;

        Pin(int offset) {
            this.offset = offset;
        }
    }

    public static final String FILE_NAME = "roster";
    public static final long MUTEX = 0;

    private static final long FORMAT = 1;
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final long FIRST_MEMBER_LOCK = 1;
    private static final int ENTRY_BYTES = 512;
    private static final int SIZE = 8;
    private static final int SERVICE = 16;
    private static final int COLLECTIVES = 8;
    private static final int BLAMED = 16;
    private static final int RECORD = 24;
    private static final int RECORD_BYTES = 480;
    private static final long PHASE_BITS = 0xFF;

    private final SharedFile file;
    private final MemorySegment mapping;

    private Roster(SharedFile file, MemorySegment mapping) {
        this.file = file;
        this.mapping = mapping;
    }

    /** Maps a roster, or returns null if it is not completely written. */
    public static @Nullable Roster read(SharedFile file) throws IOException {
        long length = file.length();
        if (length < ENTRY_BYTES) {
            return null;
        }
        Roster roster = new Roster(file, file.map(length));
        long format = roster.mapping.get(JAVA_LONG, 0);
        if (format != 0 && (format != FORMAT || length < entry(roster.size()) || length % ENTRY_BYTES != 0)) {
            throw new PgasException(file.path() + " has format " + format + " and " + length
                    + " bytes, which this release" + " (format " + FORMAT
                    + ") cannot read; run the release that wrote it, or choose another PGAS_CLUSTER");
        }
        return format == 0 ? null : roster;
    }

    /** Writes a new roster. The caller holds the mutex. */
    public static Roster create(SharedFile file, int size, int rank, boolean service) throws IOException {
        // Allocating gives the length, since whoever read a hole on a full file system would fault.
        file.setLength(0);
        long length = entry(Math.max(size, rank + 1));
        file.allocate(0, length);
        MemorySegment mapping = file.map(length);
        mapping.set(JAVA_LONG, SIZE, size);
        mapping.set(JAVA_LONG, SERVICE, service ? 1 : 0);
        LONG.setVolatile(mapping, 0L, FORMAT);
        return new Roster(file, mapping);
    }

    public int size() {
        return (int) mapping.get(JAVA_LONG, SIZE);
    }

    /** Returns how many ranks have an entry. That is more than the size in the directory of a holder that has joined later. */
    public int entries() {
        return (int) (mapping.byteSize() / ENTRY_BYTES) - 1;
    }

    public boolean isService() {
        return mapping.get(JAVA_LONG, SERVICE) != 0;
    }

    /** Tells whether this is a job's roster, and no other opening of it is a live member. */
    public boolean isDeadJob() {
        return !isService() && !file.isLockedByAnother(FIRST_MEMBER_LOCK, 0);
    }

    /** Takes a rank's place, unless a live process has it. */
    public boolean claim(int rank) throws IOException {
        if (!file.tryLock(FIRST_MEMBER_LOCK + rank)) {
            return false;
        }
        // Counting starts keeps a slow observer of the last death from marking this start lost.
        LONG.setVolatile(mapping, entry(rank), (state(rank) | PHASE_BITS) + 1 + Phase.STARTING.code());
        return true;
    }

    /** Tells whether a rank other than the caller is alive here. A stopped process is. */
    public boolean isAlive(int rank) {
        return file.isLockedByAnother(FIRST_MEMBER_LOCK + rank, 1);
    }

    /** Makes the caller reachable. */
    public void publish(RankRecord record) {
        MemorySegment encoded = MemorySegment.ofArray(record.encode());
        mapping.asSlice(entry(record.rank()) + RECORD, RECORD_BYTES).copyFrom(encoded);
        setPhase(record.rank(), Phase.RUNNING);
    }

    /** Returns the record of a rank that has published one here and is not lost. */
    public @Nullable RankRecord record(int rank) {
        Phase phase = phase(rank);
        if (!phase.hasReached(Phase.RUNNING) || phase == Phase.LOST) {
            return null;
        }
        return decode(rank);
    }

    private RankRecord decode(int rank) {
        byte[] encoded = new byte[RECORD_BYTES];
        MemorySegment.ofArray(encoded).copyFrom(mapping.asSlice(entry(rank) + RECORD, encoded.length));
        return RankRecord.decode(ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN));
    }

    /** Returns the record that a rank of a service last published here, dead or alive, or null while it is being replaced. */
    @Nullable
    RankRecord lastRecord(int rank) {
        long state = state(rank);
        if (!phaseOf(state).hasReached(Phase.RUNNING)) {
            return null;
        }
        try {
            RankRecord record = decode(rank);
            VarHandle.acquireFence();
            return (state ^ state(rank)) <= PHASE_BITS ? record : null;
        } catch (IllegalArgumentException killedWhileStarting) {
            return null;
        }
    }

    long pin(Pin kind, int rank) {
        return (long) LONG.getVolatile(mapping, entry(rank) + kind.offset);
    }

    boolean compareAndSetPin(Pin kind, int rank, long expected, long pin) {
        return LONG.compareAndSet(mapping, entry(rank) + kind.offset, expected, pin);
    }

    public Phase phase(int rank) {
        return phaseOf(state(rank));
    }

    /** Sets the caller's own phase. */
    public void setPhase(int rank, Phase phase) {
        LONG.setVolatile(mapping, entry(rank), (state(rank) & ~PHASE_BITS) | phase.code());
    }

    /** Marks a rank other than the caller as lost, for all to see, if it has died without finishing. */
    public void checkForDeath(int rank) {
        long state = state(rank);
        Phase phase = phaseOf(state);
        if (phase != Phase.ABSENT && !phase.hasReached(Phase.FINISHED) && !isAlive(rank)) {
            LONG.compareAndSet(mapping, entry(rank), state, (state & ~PHASE_BITS) | Phase.LOST.code());
        }
    }

    public long collectivesCompleted(int rank) {
        return (long) LONG.getVolatile(mapping, entry(rank) + COLLECTIVES);
    }

    public void setCollectivesCompleted(int rank, long count) {
        LONG.setRelease(mapping, entry(rank) + COLLECTIVES, count);
    }

    public boolean hasGivenUp(int rank) {
        return (long) LONG.getVolatile(mapping, entry(rank) + BLAMED) != 0;
    }

    /** Returns the rank for whose sake a rank gave up a collective, or else that rank itself. */
    public int blamedRank(int rank) {
        long blamed = (long) LONG.getVolatile(mapping, entry(rank) + BLAMED);
        return blamed == 0 ? rank : (int) blamed - 1;
    }

    public void blame(int rank, int blamed) {
        LONG.setRelease(mapping, entry(rank) + BLAMED, blamed + 1L);
    }

    private long state(int rank) {
        return (long) LONG.getVolatile(mapping, entry(rank));
    }

    private static Phase phaseOf(long state) {
        return Phase.of((int) (state & PHASE_BITS));
    }

    private static long entry(int rank) {
        return (rank + 1L) * ENTRY_BYTES;
    }
}

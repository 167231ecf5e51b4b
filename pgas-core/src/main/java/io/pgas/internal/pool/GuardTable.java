package io.pgas.internal.pool;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.RootPage.Directory;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * All the guards of a heap. Any thread of any mapper claims any idle one for the length of an operation, so there is
 * nothing to register and nothing per thread. When all are busy, those of dead mappers are adopted, then a page is added.
 * Only if that fails too does a caller wait.
 */
final class GuardTable {
    private static final int HINTS = 64;
    private static final int NO_HINT = Integer.MAX_VALUE;
    private static final int MOST_WAITS = 10_000;
    private static final long WAIT_NANOS = 1_000_000;

    /** A busy guard is idle for moments only, which a sleeper would seldom meet. */
    static final int TRIES_PER_PAUSE = 32;

    static final long PAUSE_NANOS = 200_000;
    private static final int MOST_PAUSES = 16;

    private final Memory memory;
    private final RootPage root;
    private final PoolGeometry geometry;
    private final LongFunction<Guard> guardAt;
    private final long mapper;

    /** Where threads last found an idle guard. Races are harmless. Rivals drift apart and keep their cache lines. */
    private final int[] hints = new int[HINTS];

    /** A prefix of the heap's guards. */
    private volatile Guard[] known = new Guard[0];

    private volatile boolean isShut;

    GuardTable(Memory memory, RootPage root, PoolGeometry geometry, LongFunction<Guard> guardAt) {
        this.memory = memory;
        this.root = root;
        this.geometry = geometry;
        this.guardAt = guardAt;
        this.mapper = memory.mapperId();
        Arrays.fill(hints, NO_HINT);
    }

    void ensureFirstPages() {
        for (int page = 0; page < geometry.firstGuardPages(); page++) {
            root.ensurePage(Directory.GUARDS, page);
        }
    }

    /** Claims a guard and publishes {@code pin}, with one CAS that is also the fence for both. */
    Guard claim(int pin) {
        long claim = GuardRecord.claim(mapper, pin);
        int stripe = stripe();
        Guard[] guards = known;
        int hint = hints[stripe];
        if (hint < guards.length && take(guards[hint], 0, claim)) {
            return guards[hint];
        }
        return claimAnother(claim, stripe);
    }

    /** Does the same if a guard is idle now, and otherwise returns null. */
    @Nullable
    Guard claimIfIdle(int pin) {
        return claimAmong(all(), GuardRecord.claim(mapper, pin), stripe());
    }

    /** Empties a guard, if it is idle or its holder has died, and leaves it idle. */
    boolean tryToEmpty(Guard guard) {
        long found = memory.getLongVolatile(guard.record + GuardRecord.CLAIM);
        if ((found != 0 && !isAbandoned(found)) || !take(guard, found, GuardRecord.claim(mapper, 0))) {
            return false;
        }
        try {
            if (found != 0) {
                root.countTakeover();
            }
            guard.emptyUnpinned();
        } finally {
            guard.release();
        }
        return true;
    }

    /** Refuses this process's later claims, and tells whether it holds no guard any more. */
    boolean shut() {
        isShut = true;
        for (Guard guard : all()) {
            if (GuardRecord.mapperOf(memory.getLongVolatile(guard.record + GuardRecord.CLAIM)) == mapper) {
                return false;
            }
        }
        return true;
    }

    boolean isShut() {
        return isShut;
    }

    /** Returns every guard that was claimed before this call, and the idle ones. */
    Guard[] all() {
        Guard[] guards = known;
        int perPage = geometry.guardsPerPage();
        for (long page; (page = root.page(Directory.GUARDS, guards.length / perPage)) != 0; ) {
            int first = guards.length;
            guards = Arrays.copyOf(guards, first + perPage);
            for (int index = 0; index < perPage; index++) {
                guards[first + index] = guardAt.apply(page + (long) index * GuardRecord.BYTES);
            }
            known = guards;
        }
        return guards;
    }

    boolean isClaimed(Guard guard) {
        return memory.getLongVolatile(guard.record + GuardRecord.CLAIM) != 0;
    }

    /** Tells whether a live mapper has pinned the pool. */
    boolean isPinned(int poolCell) {
        int pin = GuardRecord.pin(poolCell);
        for (Guard guard : all()) {
            long claim = memory.getLongVolatile(guard.record + GuardRecord.CLAIM);
            if (claim == 0) {
                continue;
            }
            boolean pins = GuardRecord.pinOf(claim) == pin
                    || memory.getLongVolatile(guard.record + GuardRecord.SIDE_PIN) == pin;
            // If the record has changed hands since its claim was read, the new holder pinned too late to find the pool
            // live.
            if (pins && !isAbandoned(claim)) {
                return true;
            }
        }
        return false;
    }

    /** Waits briefly until each other guard that pins a pool has been seen without that pin, or abandoned. */
    boolean awaitOthers(Guard own, int poolCell) {
        int tries = 0;
        for (Guard guard : all()) {
            long claim = memory.getLongVolatile(guard.record + GuardRecord.CLAIM);
            if (guard.record == own.record || GuardRecord.pinOf(claim) != GuardRecord.pin(poolCell)) {
                continue;
            }
            while (memory.getLongVolatile(guard.record + GuardRecord.CLAIM) == claim) {
                if (++tries % TRIES_PER_PAUSE == 0) {
                    if (isAbandoned(claim)) {
                        break;
                    } else if (tries >= MOST_PAUSES * TRIES_PER_PAUSE) {
                        return false;
                    }
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            }
        }
        return true;
    }

    boolean hasHazardIn(long start, long end) {
        for (Guard guard : all()) {
            if (isClaimed(guard)) {
                for (int slot = 0; slot < Guard.HAZARDS; slot++) {
                    long hazard = memory.getLongVolatile(GuardRecord.hazard(guard.record, slot));
                    if (hazard >= start && hazard < end) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /**
     * Leaves a retired entry with a hazard that protects it, and carries on with the entry that lay there. Returns an entry
     * that has passed every hazard and is the caller's to free, or 0.
     *
     * @param announce is called before an entry is left; false says that its pool has been destroyed, so it is dropped
     */
    long handOver(long retired, LongPredicate announce) {
        long entry = retired;
        Guard[] guards = all();
        for (int index = 0; index < guards.length; index++) {
            Guard guard = guards[index];
            if (!isClaimed(guard)) {
                continue;
            }
            for (int slot = 0; slot < Guard.HAZARDS; slot++) {
                while (memory.getLongVolatile(GuardRecord.hazard(guard.record, slot)) == GuardRecord.blockOf(entry)) {
                    if (!announce.test(entry)) {
                        return 0;
                    }
                    long displaced = memory.getAndSetLong(GuardRecord.handOver(guard.record, slot), entry);
                    Damage.require(displaced != entry, "a block was unlinked twice");
                    entry = displaced;
                    memory.putLongVolatile(guard.record + GuardRecord.HANDED_OVER, 1);
                    if (entry == 0) {
                        return 0;
                    }
                    // The displaced entry may have been retired since, and be protected by a guard that is as new.
                    guards = all();
                }
            }
        }
        return entry;
    }

    /** The claim precedes the reading of the flag, and {@link #shut} does the reverse, so one sees the other. */
    private boolean take(Guard guard, long expected, long claim) {
        if (!memory.compareAndSetLong(guard.record + GuardRecord.CLAIM, expected, claim)) {
            return false;
        }
        if (isShut) {
            memory.putLongRelease(guard.record + GuardRecord.CLAIM, expected);
            throw new IllegalStateException("this process has closed the heap; join again to go on");
        }
        return true;
    }

    private Guard claimAnother(long claim, int stripe) {
        for (int waits = 0; ; ) {
            Guard[] guards = all();
            Guard idle = claimAmong(guards, claim, stripe);
            if (idle != null) {
                return idle;
            }
            if (!adoptAbandoned(guards) && !addPage(guards.length / geometry.guardsPerPage())) {
                if (++waits > MOST_WAITS) {
                    throw new OutOfGlobalMemoryException("all " + guards.length + " guards of the heap are held by "
                            + "stalled operations and there is no room for more; resume or end the stopped processes");
                }
                LockSupport.parkNanos(WAIT_NANOS);
            }
        }
    }

    private @Nullable Guard claimAmong(Guard[] guards, long claim, int stripe) {
        // Mappers and threads start apart, so that they do not share one guard by turns.
        int start = Math.floorMod(mapper * 5 + stripe, Math.max(1, guards.length));
        for (int step = 0; step < guards.length; step++) {
            int index = (start + step) % guards.length;
            if (!isClaimed(guards[index]) && take(guards[index], 0, claim)) {
                hints[stripe] = index;
                return guards[index];
            }
        }
        return null;
    }

    private static int stripe() {
        return (int) Thread.currentThread().threadId() & (HINTS - 1);
    }

    private boolean adoptAbandoned(Guard[] guards) {
        boolean adopted = false;
        for (Guard guard : guards) {
            adopted |= tryToEmpty(guard);
        }
        return adopted;
    }

    private boolean addPage(int index) {
        if (index == Directory.GUARDS.capacity) {
            return false;
        }
        try {
            root.ensurePage(Directory.GUARDS, index);
            return true;
        } catch (OutOfGlobalMemoryException full) {
            return false;
        }
    }

    private boolean isAbandoned(long claim) {
        long holder = GuardRecord.mapperOf(claim);
        return holder != mapper && !memory.isAlive(holder);
    }
}

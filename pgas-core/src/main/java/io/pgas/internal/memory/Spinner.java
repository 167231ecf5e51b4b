package io.pgas.internal.memory;

/**
 * Decides how long a waiter spins before it sleeps.
 *
 * <p>Spinning saves a wake-up when the answer is near. After the first moments it yields, so that ranks which share a core
 * take turns. A yield to a thread that computes gives the core away for a whole time slice, whereas a sleeper would have been
 * woken at once; so after a slow yield nobody spins for a while: at first for as long as it took, since a compiler or a collector soon
 * leaves the core again, and longer if it keeps happening. Races on those fields only make the guess worse.
 */
public final class Spinner {
    private static final long BUSY_NANOS = 2_000;
    private static final long IDLE_YIELD_NANOS = 3_000;

    /** One quick yield proves little: the scheduler often passes over a thread that is waiting for the core. */
    private static final int IDLE_YIELDS_WHEN_ALONE = 64;

    private static final long SPIN_NANOS = 100_000;
    private static final long SLOW_YIELD_NANOS = 1_000_000;
    private static final long LONGEST_CROWDED_NANOS = 256_000_000;

    /** Spinning has not paid if it lasted for less than so many times what the next slow yield cost. */
    private static final int RELAPSE_FACTOR = 6;

    private final long patientNanos;
    private int idleYields;
    private long crowdedUntil = System.nanoTime();
    private long crowdedNanos;

    public Spinner() {
        this(BUSY_NANOS);
    }

    /** Makes one that puts off yielding for {@code patientNanos}, as long as its last yields found no other thread to run. */
    public Spinner(long patientNanos) {
        this.patientNanos = patientNanos;
    }

    /** Pauses once in a wait that began at {@code since}, or returns false if it is time to sleep. */
    public boolean spin(long since) {
        return spin(since, 0);
    }

    /** Does the same without yielding, for a virtual thread on which others depend: it might not get a carrier back. */
    public boolean spinInPlace(long since) {
        Thread.onSpinWait();
        long now = System.nanoTime();
        return now - since < (now - crowdedUntil < 0 ? BUSY_NANOS : SPIN_NANOS);
    }

    /** Does what {@link #spin(long)} does, but goes on for {@code extraNanos} longer than usual unless another thread wants the core. */
    public boolean spin(long since, long extraNanos) {
        long now = System.nanoTime();
        boolean alone = idleYields >= IDLE_YIELDS_WHEN_ALONE;
        if (now - since < (alone ? patientNanos : BUSY_NANOS)) {
            Thread.onSpinWait();
            return true;
        }
        return now - since <= SPIN_NANOS + (alone ? extraNanos : 0) && yieldUnlessCrowded(now, 0);
    }

    /** Yields, or returns false if that has lately been slow. The first {@code expectedNanos} do not count towards that. */
    @SuppressWarnings("ThreadPriorityCheck")
    public boolean yieldUnlessCrowded(long now, long expectedNanos) {
        if (now - crowdedUntil < 0) {
            return false;
        }
        Thread.yield();
        long after = System.nanoTime();
        idleYields = after - now < IDLE_YIELD_NANOS ? Math.min(idleYields + 1, IDLE_YIELDS_WHEN_ALONE) : 0;
        if (after - now > SLOW_YIELD_NANOS + expectedNanos) {
            long lost = after - now;
            long longer = now - crowdedUntil < RELAPSE_FACTOR * lost ? 4 * crowdedNanos : 0;
            crowdedNanos = Math.min(Math.max(longer, lost), LONGEST_CROWDED_NANOS);
            crowdedUntil = after + crowdedNanos;
        }
        return true;
    }
}

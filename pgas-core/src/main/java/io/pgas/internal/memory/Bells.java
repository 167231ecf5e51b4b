package io.pgas.internal.memory;

/**
 * Event counts in a heap, on which any process can sleep until another changes something.
 *
 * <p>A waiter {@linkplain #arm arms} a bell, checks its condition once more, then sleeps while the bell still shows its
 * ticket. A writer makes its change with a volatile write, then {@linkplain #ring rings}. One of the two sees the other.
 * Waiting consumes nothing, so a dead waiter costs one needless wake-up. A writer may die before it rings, so waiters
 * sleep for at most {@link #RECHECK_NANOS} and look again. Unrelated conditions may share a bell.
 *
 * <p>A bell is an int whose low bit says that somebody may be asleep. Ringing adds one, which clears that bit.
 */
public final class Bells {
    public static final int COUNT = 16;
    public static final long RECHECK_NANOS = 100_000_000;

    /** How many further bells there are for processes, so that one can be woken alone. */
    public static final int PROCESS_BELLS = Long.SIZE;

    private static final int STRIDE = 64;
    public static final int BYTES = COUNT * STRIDE;

    private final Memory memory;
    private final long base;

    /** Uses {@link #BYTES} bytes at {@code base}, which start as zero. */
    public Bells(Memory memory, long base) {
        this.memory = memory;
        this.base = base;
    }

    /** Picks the bell for conditions on whatever {@code key} identifies, such as its address. */
    public static int of(long key) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> 32) & (COUNT - 1);
    }

    /** Returns one of the {@link #PROCESS_BELLS}. */
    public static int ofProcess(int slot) {
        return COUNT + slot;
    }

    /** Announces a waiter and returns its ticket. */
    public int arm(int bell) {
        int state = memory.getIntVolatile(address(bell));
        if ((state & 1) == 0) {
            // If this fails, another waiter has armed the bell, or it has rung and the ticket is already out of date.
            memory.compareAndExchangeInt(address(bell), state, state | 1);
        }
        return state | 1;
    }

    /** Wakes the bell's waiters. Without any, this is one read. */
    public void ring(int bell) {
        long address = address(bell);
        int state = memory.getIntVolatile(address);
        if ((state & 1) != 0 && memory.compareAndExchangeInt(address, state, state + 1) == state) {
            memory.wakeAll(address);
        }
    }

    public boolean hasRung(int bell, int ticket) {
        return memory.getIntVolatile(address(bell)) != ticket;
    }

    /** Blocks the carrier thread until the bell rings or {@code nanos} pass. Ignores interrupts and may return early. */
    public void sleep(int bell, int ticket, long nanos) {
        memory.sleepWhile(address(bell), ticket, nanos);
    }

    private long address(int bell) {
        return base + (long) (bell % COUNT) * STRIDE + (long) (bell / COUNT) * Integer.BYTES;
    }
}

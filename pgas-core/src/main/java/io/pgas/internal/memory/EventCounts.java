package io.pgas.internal.memory;

/**
 * Event counts in a heap, on which any process can sleep until another changes something.
 *
 * <p>A waiter {@linkplain #arm arms} an event count, checks its condition once more, then sleeps while the event count still shows its
 * ticket. A writer makes its change with a volatile write, then {@linkplain #advance advances}. One of the two sees the other.
 * Waiting consumes nothing, so a dead waiter costs one needless wake-up. A writer may die before it advances, so waiters
 * sleep for at most {@link #RECHECK_NANOS} and look again. Unrelated conditions may share an event count.
 *
 * <p>An event count is an int whose low bit says that somebody may be asleep. Advancing adds one, which clears that bit.
 */
public final class EventCounts {
    public static final int COUNT = 16;
    public static final long RECHECK_NANOS = 100_000_000;

    /** How many further event counts there are for processes, so that one can be woken alone. */
    public static final int PROCESS_EVENTS = Long.SIZE;

    private static final int STRIDE = 64;
    public static final int BYTES = COUNT * STRIDE;

    private final Memory memory;
    private final long base;

    /** Uses {@link #BYTES} bytes at {@code base}, which start as zero. */
    public EventCounts(Memory memory, long base) {
        this.memory = memory;
        this.base = base;
    }

    /** Picks the event count for conditions on whatever {@code key} identifies, such as its address. */
    public static int of(long key) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> 32) & (COUNT - 1);
    }

    /** Returns one of the {@link #PROCESS_EVENTS}. */
    public static int ofProcess(int slot) {
        return COUNT + slot;
    }

    /** Announces a waiter and returns its ticket. */
    public int arm(int event) {
        int state = memory.getIntVolatile(address(event));
        if ((state & 1) == 0) {
            // If this fails, another waiter has armed the event count, or it has advanced and the ticket is already out
            // of date.
            memory.compareAndExchangeInt(address(event), state, state | 1);
        }
        return state | 1;
    }

    /** Wakes the event count's waiters. Without any, this is one read. */
    public void advance(int event) {
        long address = address(event);
        int state = memory.getIntVolatile(address);
        if ((state & 1) != 0 && memory.compareAndExchangeInt(address, state, state + 1) == state) {
            memory.wakeAll(address);
        }
    }

    public boolean hasAdvanced(int event, int ticket) {
        return memory.getIntVolatile(address(event)) != ticket;
    }

    /** Blocks the carrier thread until the event count advances or {@code nanos} pass. Ignores interrupts and may return early. */
    public void sleep(int event, int ticket, long nanos) {
        memory.sleepWhile(address(event), ticket, nanos);
    }

    private long address(int event) {
        return base + (long) (event % COUNT) * STRIDE + (long) (event / COUNT) * Integer.BYTES;
    }
}

package io.pgas.collections.internal.shard;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A word in a pool's root with a bit for each process that waits for one condition. Each bit has its own {@linkplain
 * EventCounts#ofProcess event count}, so a change wakes one process and not all. Callers hold a guard of the pool.
 *
 * <p>A waiter sets its bit and then looks at the condition. A writer makes its change and then reads the word. One of the two sees
 * the other. Any value of the word is valid: a bit that is left over costs one signal, and processes that share a bit wake together.
 */
public record WaitingProcesses(Memory memory, EventCounts events, long address) {
    /** Wakes one process and clears its bit. If none waits, this is one read. */
    public void signal() {
        for (long word = memory.getLongVolatile(address); word != 0; word = memory.getLongVolatile(address)) {
            int from = ThreadLocalRandom.current().nextInt(Long.SIZE);
            int slot = (from + Long.numberOfTrailingZeros(Long.rotateRight(word, from))) % Long.SIZE;
            if (remove(slot)) {
                events.advance(EventCounts.ofProcess(slot));
                return;
            }
        }
    }

    /** Wakes every process and clears the word. If none waits, this is one read. */
    public void signalAll() {
        if (memory.getLongVolatile(address) != 0) {
            for (long word = memory.getAndSetLong(address, 0); word != 0; word &= word - 1) {
                events.advance(EventCounts.ofProcess(Long.numberOfTrailingZeros(word)));
            }
        }
    }

    void add(int slot) {
        memory.getAndBitwiseOrLong(address, 1L << slot);
    }

    /** Clears a bit, and tells whether it was set. */
    boolean remove(int slot) {
        return (memory.getAndBitwiseAndLong(address, ~(1L << slot)) & (1L << slot)) != 0;
    }

    boolean contains(int slot) {
        return (memory.getLongVolatile(address) & (1L << slot)) != 0;
    }

    boolean containsAnyBut(int slot) {
        return (memory.getLongVolatile(address) & ~(1L << slot)) != 0;
    }
}

package io.pgas.samples;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Reduction;
import java.time.Duration;
import java.util.Locale;

/**
 * Mellor-Crummey and Scott's queue lock (1991), from remote atomics and signals. Each rank waits on a word of its own memory, so
 * waiting sends nothing. It guards a counter that the ranks read and then write, which would lose updates without it.
 */
public final class McsLock {
    // A rank's node is two words: the pointer to the node behind it, then whether the lock has been handed to it.
    private static final long GRANTED_OFFSET = Long.BYTES;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final GlobalMemory memory;
    private final GlobalPtr tail;
    private final GlobalPtr node;

    private McsLock(Pgas pgas) {
        memory = pgas.memory();
        tail = sharedWord(pgas, 0);
        node = pgas.attach(2 * Long.BYTES).pointer();
    }

    /** Runs one rank. All exit with status 1 if the counter has lost an update. */
    public static void main(String[] arguments) {
        int rounds = NumberOption.parse(arguments, "--rounds", 1_000, 100_000_000);
        boolean correct;
        try (Pgas pgas = Pgas.join()) {
            GlobalMemory memory = pgas.memory();
            McsLock lock = new McsLock(pgas);
            GlobalPtr counter = sharedWord(pgas, pgas.size() - 1);

            long start = System.nanoTime();
            for (int round = 0; round < rounds; round++) {
                lock.lock();
                memory.putLong(counter, memory.getLong(counter) + 1);
                lock.unlock();
            }
            pgas.barrier();
            double micros = (System.nanoTime() - start) / 1e3;

            long expected = (long) rounds * pgas.size();
            long counted = memory.getLong(counter);
            correct = counted == expected;
            if (pgas.rank() == 0) {
                System.out.printf(
                        Locale.ROOT, "counted %d of %d, %.1f us each%n", counted, expected, micros / expected);
                System.out.println(correct ? "mcs-lock: OK" : "mcs-lock: FAILED");
            }
        }
        if (!correct) {
            System.exit(1);
        }
    }

    private void lock() {
        memory.put(node, new long[] {GlobalPtr.NULL.bits(), 0});
        GlobalPtr ahead = new GlobalPtr(memory.getAndSetLong(tail, node.bits()));
        if (!ahead.isNull()) {
            memory.signal(ahead, Reduction.REPLACE, node.bits());
            memory.waitUntil(node.plus(GRANTED_OFFSET), granted -> granted != 0, ahead.rank());
        }
    }

    private void unlock() {
        if (memory.getLong(node) == 0 && memory.compareAndSetLong(tail, node.bits(), GlobalPtr.NULL.bits())) {
            return;
        }
        // Some rank has joined the queue, and is about to say which it is.
        long behind = memory.waitUntil(node, link -> link != 0, PATIENCE)
                .orElseThrow(() -> new IllegalStateException("a rank joined the queue and then fell silent"));
        memory.signal(new GlobalPtr(behind).plus(GRANTED_OFFSET), Reduction.REPLACE, 1);
    }

    private static GlobalPtr sharedWord(Pgas pgas, int owner) {
        return pgas.broadcast(
                owner, pgas.rank() == owner ? pgas.attach(Long.BYTES).pointer() : GlobalPtr.NULL);
    }
}

package io.pgas.samples;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PointerGuard;
import io.pgas.Reduction;
import java.util.Locale;
import java.util.OptionalLong;

/**
 * Treiber's lock-free stack (1986) of longs, from global pointers. Each node is a segment of the rank that pushed it. Any rank may
 * pop it, and then retires it; a guard keeps it in place for those who are still looking at it. Thread-safe.
 */
public final class LockFreeStack {
    // A node is two words: the pointer to the node below it, then its value.
    private static final int BELOW = 0;
    private static final int VALUE = 1;
    private static final int NODE_WORDS = 2;

    private final Pgas pgas;
    private final GlobalMemory memory;
    private final GlobalPtr top;

    /** Opens the stack whose top is the word at {@code top}. A word of zero is an empty stack. */
    public LockFreeStack(Pgas pgas, GlobalPtr top) {
        this.pgas = pgas;
        this.memory = pgas.memory();
        this.top = top;
    }

    /** Runs one rank, which pushes and pops in turn. All exit with status 1 if a value was lost or popped twice. */
    public static void main(String[] arguments) {
        int rounds = NumberOption.parse(arguments, "--rounds", 10_000, 100_000_000);
        boolean correct;
        try (Pgas pgas = Pgas.join()) {
            GlobalPtr top =
                    pgas.broadcast(0, pgas.rank() == 0 ? pgas.attach(Long.BYTES).pointer() : GlobalPtr.NULL);
            LockFreeStack stack = new LockFreeStack(pgas, top);

            long balance = 0;
            long start = System.nanoTime();
            for (long round = 0; round < rounds; round++) {
                long value = round * pgas.size() + pgas.rank();
                stack.push(value);
                // Every rank has pushed more than it has popped, so the stack cannot be empty.
                balance += fingerprint(value) - fingerprint(stack.pop().orElseThrow());
            }
            correct = pgas.allReduce(Reduction.SUM, balance) == 0 && stack.pop().isEmpty();
            double micros = (System.nanoTime() - start) / 1e3;

            if (pgas.rank() == 0) {
                long values = (long) rounds * pgas.size();
                System.out.printf(Locale.ROOT, "pushed and popped %d values, %.1f us each%n", values, micros / values);
                System.out.println(correct ? "stack: OK" : "stack: FAILED");
            }
        }
        if (!correct) {
            System.exit(1);
        }
    }

    /** Pushes a value. It needs no guard, since it never follows the pointer that it reads. A client cannot push. */
    public void push(long value) {
        GlobalPtr node = pgas.attach(NODE_WORDS * Long.BYTES).pointer();
        long below = memory.getLong(top);
        while (true) {
            memory.put(node, new long[] {below, value});
            long found = memory.compareAndExchangeLong(top, below, node.bits());
            if (found == below) {
                return;
            }
            below = found;
        }
    }

    /** Pops the newest value, if there is one. */
    public OptionalLong pop() {
        long[] words = new long[NODE_WORDS];
        try (PointerGuard guard = pgas.guard()) {
            while (true) {
                GlobalPtr node = guard.protect(top);
                if (node.isNull()) {
                    return OptionalLong.empty();
                }
                memory.get(node, words);
                if (memory.compareAndSetLong(top, node.bits(), words[BELOW])) {
                    pgas.retire(node);
                    return OptionalLong.of(words[VALUE]);
                }
            }
        }
    }

    /** Scrambles a value, so that a loss and a repeat do not cancel out in a sum. */
    private static long fingerprint(long value) {
        long spread = (value + 1) * 0x9E3779B97F4A7C15L;
        return spread * (spread >>> Integer.SIZE);
    }
}

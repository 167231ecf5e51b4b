package io.pgas.cli.internal.linktest;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RouteKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** Times operations on one peer. */
final class Stopwatch {
    /** The median of a few batches ignores one that lost its processor, and a clock read costs more than a mapped add. */
    private static final int BATCHES = 5;

    private static final int MAPPED_REHEARSALS = 300;
    private static final int AERON_REHEARSALS = 10;
    private static final int REHEARSAL_OPERATIONS = 50;

    private final GlobalMemory memory;
    private final Boards boards;
    private final Plan plan;
    private final MemorySegment message;

    Stopwatch(GlobalMemory memory, Boards boards, Plan plan) {
        this.memory = memory;
        this.boards = boards;
        this.plan = plan;
        message = Arena.ofAuto().allocate(plan.messageBytes(), Long.BYTES).fill((byte) 1);
    }

    /** Gets the code compiled, or the links that are measured first would look slowest. */
    void rehearse(int peer, RouteKind route) {
        GlobalPtr counter = boards.counter(peer);
        GlobalPtr target = boards.target(peer);
        MemorySegment word = message.asSlice(0, Math.min(Long.BYTES, message.byteSize()));
        int rounds = route == RouteKind.AERON ? AERON_REHEARSALS : MAPPED_REHEARSALS;
        for (int round = 0; round < rounds; round++) {
            add(counter, REHEARSAL_OPERATIONS);
            put(target, word, REHEARSAL_OPERATIONS);
        }
    }

    Speed measure(int peer) {
        GlobalPtr counter = boards.counter(peer);
        GlobalPtr target = boards.target(peer);
        double addNanos = nanosEach(count -> add(counter, count));
        double putNanos = nanosEach(count -> put(target, message, count));
        return new Speed((float) addNanos, (float) (plan.messageBytes() * 1e9 / putNanos));
    }

    private double nanosEach(IntConsumer operations) {
        operations.accept(plan.warmup());
        double[] batches = new double[Math.min(BATCHES, plan.messages())];
        for (int batch = 0; batch < batches.length; batch++) {
            int count = plan.messages() / batches.length + (batch < plan.messages() % batches.length ? 1 : 0);
            long start = System.nanoTime();
            operations.accept(count);
            batches[batch] = (double) Math.max(1, System.nanoTime() - start) / count;
        }
        Arrays.sort(batches);
        return batches[batches.length / 2];
    }

    private void add(GlobalPtr counter, int count) {
        for (int done = 0; done < count; done++) {
            memory.getAndAddLong(counter, 1);
        }
    }

    private void put(GlobalPtr target, MemorySegment bytes, int count) {
        for (int done = 0; done < count; done++) {
            memory.put(target, bytes);
        }
    }
}

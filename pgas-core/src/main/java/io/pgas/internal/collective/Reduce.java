package io.pgas.internal.collective;

import io.pgas.internal.rma.Updates;
import java.lang.foreign.MemorySegment;

/**
 * A binomial tree towards the last rank. Each step combines two adjacent runs of ranks, the lower on the left, so the order of the
 * arithmetic depends only on the number of ranks.
 */
final class Reduce implements Dissemination.Exchange {
    private final int rank;
    private final int beforeLast;
    private final int update;
    private final byte[] partial;

    /** Combines into {@code own}, which on the last rank ends as the result. */
    Reduce(int rank, int size, int update, byte[] own) {
        this.rank = rank;
        this.beforeLast = size - 1 - rank;
        this.update = update;
        this.partial = own;
    }

    /** Does the whole tree's arithmetic here, in the same order and so to the same bits. */
    static MemorySegment fold(Gather gathered, int size, int update) {
        for (int distance = 1; distance < size; distance *= 2) {
            for (int rank = size - 1; rank >= distance; rank -= 2 * distance) {
                Updates.combineInto(update, gathered.blockOf(rank - distance), gathered.blockOf(rank));
            }
        }
        return gathered.blockOf(size - 1);
    }

    @Override
    public byte[] send(int distance) {
        return Integer.lowestOneBit(beforeLast) == distance ? partial : NOTHING;
    }

    @Override
    public void receive(int distance, byte[] payload) {
        if (beforeLast % (2 * distance) == 0 && rank >= distance) {
            Updates.combineInto(update, MemorySegment.ofArray(payload), MemorySegment.ofArray(partial));
        }
    }
}

package io.pgas.internal.collective;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Bruck's all-gather: block i is from the rank i before this one, and the blocks known double in each round. */
final class Gather implements Dissemination.Exchange {
    private final int rank;
    private final int size;
    private final int blockBytes;
    private final byte[] blocks;

    Gather(int rank, int size, byte[] own) {
        this.rank = rank;
        this.size = size;
        this.blockBytes = own.length;
        this.blocks = Arrays.copyOf(own, size * blockBytes);
    }

    MemorySegment blockOf(int peer) {
        return MemorySegment.ofArray(blocks).asSlice((long) Math.floorMod(rank - peer, size) * blockBytes, blockBytes);
    }

    /** Lays the blocks out in order of rank. */
    void copyTo(MemorySegment all) {
        for (int peer = 0; peer < size; peer++) {
            MemorySegment.copy(blockOf(peer), 0, all, (long) peer * blockBytes, blockBytes);
        }
    }

    @Override
    public byte[] send(int distance) {
        return Arrays.copyOf(blocks, Math.min(distance, size - distance) * blockBytes);
    }

    @Override
    public void receive(int distance, byte[] payload) {
        System.arraycopy(payload, 0, blocks, distance * blockBytes, payload.length);
    }
}

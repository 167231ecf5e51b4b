package io.pgas.internal.collective;

import java.lang.foreign.MemorySegment;

/** Bruck's all-gather: block i is from the member i before this one, and the blocks known double in each round. */
final class Gather implements Exchange {
    final Scratch blocks = new Scratch();

    private final int rank;
    private final int size;
    private int blockWords;

    Gather(Members members) {
        this.rank = members.rank();
        this.size = members.size();
    }

    /** Starts with this member's block. */
    void reset(MemorySegment source, long start, long bytes) {
        blockWords = Scratch.wordsFor(bytes);
        blocks.reserve(size * blockWords);
        MemorySegment.copy(source, start, blocks.segment, 0, bytes);
    }

    /** Starts with a block of one word. */
    void reset(long word) {
        blockWords = 1;
        blocks.reserve(size);
        blocks.words[0] = word;
    }

    /** Returns the index of the first word of a member's block. */
    int indexOf(int member) {
        return (member <= rank ? rank - member : rank - member + size) * blockWords;
    }

    long offsetOf(int member) {
        return (long) indexOf(member) * Long.BYTES;
    }

    /** Lays the blocks out in order of rank. */
    void copyTo(MemorySegment all, long blockBytes) {
        for (int member = 0; member < size; member++) {
            MemorySegment.copy(blocks.segment, offsetOf(member), all, member * blockBytes, blockBytes);
        }
    }

    @Override
    public int mostWords() {
        return size / 2 * blockWords;
    }

    @Override
    public int words(int distance) {
        return Math.min(distance, size - distance) * blockWords;
    }

    @Override
    public void pack(int distance, long[] message, int start) {
        System.arraycopy(blocks.words, 0, message, start, words(distance));
    }

    @Override
    public void unpack(int distance, long[] message, int start) {
        System.arraycopy(message, start, blocks.words, distance * blockWords, words(distance));
    }
}

package io.pgas.internal.collective;

/**
 * Bruck's all-to-all (Bruck, Ho, Kipnis, Upfal and Weathersby, 1997). Block i has i members to travel, and moves in the rounds whose
 * distances add up to i. So no member talks to more than log N others, at the price of forwarding each block up to log N times.
 */
final class AllToAll implements Exchange {
    final Scratch blocks = new Scratch();

    private final int rank;
    private final int size;
    private int blockWords;

    AllToAll(Members members) {
        this.rank = members.rank();
        this.size = members.size();
    }

    /** Makes room for the blocks, which the caller then writes. */
    void reset(long blockBytes) {
        blockWords = Scratch.wordsFor(blockBytes);
        blocks.reserve(size * blockWords);
    }

    /** Returns the offset, before the rounds, of the block for a member. */
    long offsetFor(int member) {
        return (long) Math.floorMod(member - rank, size) * blockWords * Long.BYTES;
    }

    /** Returns the offset, after the rounds, of the block from a member. */
    long offsetFrom(int member) {
        return (long) Math.floorMod(rank - member, size) * blockWords * Long.BYTES;
    }

    @Override
    public int mostWords() {
        return size / 2 * blockWords;
    }

    @Override
    public int words(int distance) {
        return (size / (2 * distance) * distance + Math.max(0, size % (2 * distance) - distance)) * blockWords;
    }

    @Override
    public void pack(int distance, long[] message, int start) {
        for (int index = distance, at = start; index < size; index = (index + 1) | distance, at += blockWords) {
            System.arraycopy(blocks.words, index * blockWords, message, at, blockWords);
        }
    }

    @Override
    public void unpack(int distance, long[] message, int start) {
        for (int index = distance, at = start; index < size; index = (index + 1) | distance, at += blockWords) {
            System.arraycopy(message, at, blocks.words, index * blockWords, blockWords);
        }
    }
}

package io.pgas.internal.collective;

/** A binomial tree: the members that have the value double in each round. */
final class Broadcast implements Exchange {
    final Scratch value = new Scratch();

    private final Members members;
    private int afterRoot;
    private int words;

    Broadcast(Members members) {
        this.members = members;
    }

    /** Makes room for the value, which the root then writes. */
    void reset(int root, long bytes) {
        afterRoot = Math.floorMod(members.rank() - root, members.size());
        words = Scratch.wordsFor(bytes);
        value.reserve(words);
    }

    @Override
    public int mostWords() {
        return words;
    }

    @Override
    public int words(int distance) {
        return words;
    }

    @Override
    public void pack(int distance, long[] message, int start) {
        System.arraycopy(value.words, 0, message, start, words);
    }

    @Override
    public void unpack(int distance, long[] message, int start) {
        if (Integer.highestOneBit(afterRoot) == distance) {
            System.arraycopy(message, start, value.words, 0, words);
        }
    }
}

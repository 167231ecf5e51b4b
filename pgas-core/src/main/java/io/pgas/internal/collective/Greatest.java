package io.pgas.internal.collective;

/** The maximum of one long. Meeting a value twice does no harm, so one word a round is enough for any number of members. */
final class Greatest implements Exchange {
    long value;

    Greatest(long own) {
        this.value = own;
    }

    @Override
    public int mostWords() {
        return 1;
    }

    @Override
    public int words(int distance) {
        return 1;
    }

    @Override
    public void pack(int distance, long[] message, int start) {
        message[start] = value;
    }

    @Override
    public void unpack(int distance, long[] message, int start) {
        value = Math.max(value, message[start]);
    }
}

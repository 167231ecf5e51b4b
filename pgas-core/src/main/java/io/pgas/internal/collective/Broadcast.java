package io.pgas.internal.collective;

/** A binomial tree: the ranks that have the value double in each round. */
final class Broadcast implements Dissemination.Exchange {
    private final int size;
    private final int afterRoot;
    private byte[] value;

    Broadcast(int rank, int size, int root, byte[] value) {
        this.size = size;
        this.afterRoot = Math.floorMod(rank - root, size);
        this.value = value;
    }

    byte[] value() {
        return value;
    }

    @Override
    public byte[] send(int distance) {
        return afterRoot < distance && afterRoot + distance < size ? value : NOTHING;
    }

    @Override
    public void receive(int distance, byte[] payload) {
        if (Integer.highestOneBit(afterRoot) == distance) {
            value = payload;
        }
    }
}

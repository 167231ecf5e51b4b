package io.pgas.internal.collective;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * Bruck's all-to-all (Bruck, Ho, Kipnis, Upfal and Weathersby, 1997), with a length before each block. Block i has i ranks to
 * travel, and moves in the rounds whose distances add up to i. So no rank talks to more than log N others, at the price of
 * forwarding each block up to log N times.
 */
final class AllToAll implements Dissemination.Exchange {
    private final int rank;
    private final byte[][] blocks;

    AllToAll(int rank, byte[][] byDestination) {
        this.rank = rank;
        this.blocks = new byte[byDestination.length][];
        for (int index = 0; index < blocks.length; index++) {
            blocks[index] = byDestination[(rank + index) % blocks.length];
        }
    }

    byte[] blockFrom(int peer) {
        return blocks[Math.floorMod(rank - peer, blocks.length)];
    }

    @Override
    public byte[] send(int distance) {
        int bytes = 0;
        for (int index = distance; index < blocks.length; index = (index + 1) | distance) {
            bytes = Math.addExact(bytes, Integer.BYTES + blocks[index].length);
        }
        ByteBuffer payload = Wire.allocate(bytes);
        for (int index = distance; index < blocks.length; index = (index + 1) | distance) {
            payload.putInt(blocks[index].length).put(blocks[index]);
        }
        return payload.array();
    }

    @Override
    public void receive(int distance, byte[] payload) {
        ByteBuffer received = Wire.wrap(payload, 0, payload.length);
        for (int index = distance; index < blocks.length; index = (index + 1) | distance) {
            blocks[index] = new byte[received.getInt()];
            received.get(blocks[index]);
        }
    }
}

package io.pgas.internal.collective;

import io.pgas.GlobalPtr;
import io.pgas.internal.protocol.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The collectives, each as what it sends in the rounds of a {@link Dissemination}. */
public final class Collectives {
    private static final byte[] NOTHING = {};

    private final Dissemination rounds;
    private final int rank;
    private final int size;

    public Collectives(Dissemination rounds) {
        this.rounds = rounds;
        this.rank = rounds.rank();
        this.size = rounds.size();
    }

    public void barrier() {
        rounds.run(new Signature(Signature.Kind.BARRIER, 0), new Broadcast(0, NOTHING));
    }

    public GlobalPtr broadcast(int root, GlobalPtr pointer) {
        if (root < 0 || root >= size) {
            throw new IllegalArgumentException("the root is " + root + ", but the ranks are 0 to " + (size - 1));
        }
        Broadcast broadcast = new Broadcast(root, rank == root ? encode(pointer) : NOTHING);
        rounds.run(new Signature(Signature.Kind.BROADCAST, root), broadcast);
        return new GlobalPtr(Wire.wrap(broadcast.value, 0, Long.BYTES).getLong());
    }

    public List<GlobalPtr> allGather(GlobalPtr pointer) {
        Gather gather = new Gather(encode(pointer));
        rounds.run(new Signature(Signature.Kind.ALL_GATHER, 0), gather);
        ByteBuffer gathered = Wire.wrap(gather.blocks, 0, gather.blocks.length);
        List<GlobalPtr> pointers = new ArrayList<>(size);
        for (int peer = 0; peer < size; peer++) {
            pointers.add(new GlobalPtr(gathered.getLong(Math.floorMod(rank - peer, size) * Long.BYTES)));
        }
        return List.copyOf(pointers);
    }

    private static byte[] encode(GlobalPtr pointer) {
        return Wire.allocate(Long.BYTES).putLong(pointer.bits()).array();
    }

    /** A binomial tree: the ranks that have the value double in each round. */
    private final class Broadcast implements Dissemination.Exchange {
        private final int afterRoot;
        private byte[] value;

        Broadcast(int root, byte[] value) {
            this.afterRoot = Math.floorMod(rank - root, size);
            this.value = value;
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

    /** Bruck's all-gather: block i is from the rank i before this one, and the blocks known double in each round. */
    private final class Gather implements Dissemination.Exchange {
        private final int blockBytes;
        private final byte[] blocks;

        Gather(byte[] own) {
            this.blockBytes = own.length;
            this.blocks = Arrays.copyOf(own, size * blockBytes);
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
}

package io.pgas.collections.sequences;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import io.pgas.internal.route.Cluster;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;

/** Rank 0 churns on command and reports its heap's size. The other ranks walk and change the same structures for ever. */
final class Churn {
    static final int ROUNDS = 5_000;
    static final int ELEMENT_BYTES = 1_000;

    private Churn() {}

    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            GlobalQueue<byte[]> queue =
                    GlobalQueue.builder(pgas, "queue", Codec.BYTES).home(0).open();
            GlobalQueue<byte[]> stuck =
                    GlobalQueue.builder(pgas, "stuck", Codec.BYTES).home(0).open();
            GlobalList<byte[]> list = GlobalList.open(pgas, Names.homedOn(0, pgas.size(), "list"), Codec.BYTES);
            if (pgas.rank() == 0) {
                // What follows these is removed from the middle.
                stuck.add(element(-1));
                list.add(element(-1));
            }
            pgas.barrier();
            IO.println("ready");
            if (pgas.rank() == 0) {
                while (IO.readln() != null) {
                    for (int round = 0; round < ROUNDS; round++) {
                        queue.add(element(round));
                        queue.poll();
                        addAndRemove(List.of(stuck, list), round);
                    }
                    IO.println("reserved " + ((Cluster) pgas).route(0).heap().reservedBytes());
                }
            } else {
                meddle(pgas, queue, stuck, list);
            }
        }
    }

    private static void meddle(
            Pgas pgas, GlobalQueue<byte[]> queue, GlobalQueue<byte[]> stuck, GlobalList<byte[]> list) {
        for (long round = 1; round < Integer.MAX_VALUE; round++) {
            queue.add(element(round));
            queue.poll();
            addAndRemove(List.of(stuck), -1 - pgas.rank());
            // Only a mapped rank's nodes can be passed while it is stopped.
            if (((Cluster) pgas).route(0).heap() != null) {
                addAndRemove(List.of(list), -1 - pgas.rank());
            }
            list.forEach(element -> {});
            if (round % 20 == 0) {
                IO.println("busy");
            }
        }
    }

    private static void addAndRemove(List<Collection<byte[]>> collections, long id) {
        for (Collection<byte[]> collection : collections) {
            if (!collection.add(element(id)) || !collection.remove(element(id))) {
                throw new AssertionError("lost element " + id);
            }
        }
    }

    private static byte[] element(long id) {
        return ByteBuffer.allocate(ELEMENT_BYTES).putLong(id).array();
    }
}

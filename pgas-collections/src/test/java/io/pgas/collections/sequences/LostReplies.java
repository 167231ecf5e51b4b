package io.pgas.collections.sequences;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import java.util.ArrayList;
import java.util.List;

/** Rank 1, whose transport is {@link FaultyReplies}, passes items through a queue and a list that rank 0 heads. */
final class LostReplies {
    static final int ITEMS = 200;

    private LostReplies() {}

    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            GlobalQueue<Long> queue =
                    GlobalQueue.builder(pgas, "queue", Codec.LONG).home(0).open();
            GlobalList<Long> list = GlobalList.open(pgas, Names.homedOn(0, 2, "list"), Codec.LONG);
            if (pgas.rank() == 1) {
                for (long item = 0; item < ITEMS; item++) {
                    queue.add(item);
                    list.add(item);
                }
                int droppedBefore = FaultyReplies.DROPPED.get();
                int lateBefore = FaultyReplies.LATE.get();
                List<Long> polled = new ArrayList<>();
                for (Long item = queue.poll(); item != null; item = queue.poll()) {
                    polled.add(item);
                }
                IO.println("dropped " + (FaultyReplies.DROPPED.get() - droppedBefore));
                IO.println("late " + (FaultyReplies.LATE.get() - lateBefore));
                IO.println("polled " + polled);
                IO.println("listed " + list);
            }
            pgas.barrier();
        }
    }
}

package io.pgas.benchmarks.workers;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Segment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One rank's part in the job of the sample {@code linked-list}, which all ranks repeat for as long as rank 0 does. */
final class ListBuilder {
    private static final int NODES_PER_RANK = 1000;
    private static final long RANK_OFFSET = Long.BYTES;

    private final Pgas pgas = Ranks.join();
    private final GlobalMemory memory = pgas.memory();
    private final List<Segment> nodes = new ArrayList<>();
    private GlobalPtr head = GlobalPtr.NULL;

    private ListBuilder() {}

    static ListBuilder join() {
        ListBuilder builder = new ListBuilder();
        builder.pgas.barrier();
        if (builder.pgas.rank() != 0) {
            Worker.serve(() -> {
                while (true) {
                    builder.startList();
                    builder.appendAll();
                    builder.checkAndDetach();
                }
            });
        }
        return builder;
    }

    void startList() {
        head = pgas.broadcast(0, pgas.rank() == 0 ? attachNode() : GlobalPtr.NULL);
    }

    /** The timed part. The others cannot start before the first barrier, and have finished by the second. */
    void appendAll() {
        pgas.barrier();
        GlobalPtr last = head;
        for (int count = 0; count < NODES_PER_RANK; count++) {
            GlobalPtr node = attachNode();
            for (long link = last.bits(); link != 0; ) {
                link = memory.compareAndExchangeLong(new GlobalPtr(link), 0, node.bits());
            }
            last = node;
        }
        pgas.barrier();
    }

    void checkAndDetach() {
        if (pgas.rank() == 0) {
            int[] counts = new int[pgas.size()];
            for (long link = memory.getLong(head); link != 0; link = memory.getLong(new GlobalPtr(link))) {
                GlobalPtr node = new GlobalPtr(link);
                Worker.check(memory.getLong(node.plus(RANK_OFFSET)) == node.rank(), "a node holds another's rank");
                Worker.check(++counts[node.rank()] <= NODES_PER_RANK, "the list has too many nodes");
            }
            Worker.check(Arrays.stream(counts).allMatch(count -> count == NODES_PER_RANK), "the list lacks nodes");
        }
        pgas.barrier();
        nodes.forEach(Segment::close);
        nodes.clear();
    }

    private GlobalPtr attachNode() {
        Segment node = pgas.attach(2 * Long.BYTES);
        nodes.add(node);
        memory.putLong(node.pointer().plus(RANK_OFFSET), pgas.rank());
        return node.pointer();
    }
}

package io.pgas.samples;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/**
 * Every rank appends to one linked list at once, each node in a newly attached segment of the rank's own.
 *
 * <p>This is the MPI-3 standard's example of dynamic windows. There a link is a rank and an address, so appending takes
 * a lock, a compare-and-swap and a put. A global pointer is one word, so here it takes one compare-and-swap.
 */
public final class LinkedList {
    private static final String USAGE = "usage: linked-list [--elements N] [--print], with N from 0 to 999999999";

    // A node is two words: the pointer to the next node, then the rank that appended it.
    private static final long VALUE_OFFSET = Long.BYTES;
    private static final long NODE_BYTES = 2 * Long.BYTES;
    private static final long HEAD_VALUE = -1;
    private static final int NODES_PER_LINE = 16;

    private final Pgas pgas;
    private final GlobalMemory memory;

    private LinkedList(Pgas pgas) {
        this.pgas = pgas;
        memory = pgas.memory();
    }

    /** Runs one rank. Rank 0 exits with status 1 if the list is not what the ranks appended. */
    public static void main(String[] arguments) {
        int elements = 32;
        boolean print = false;
        for (int index = 0; index < arguments.length; index++) {
            String option = arguments[index];
            if (option.equals("--print")) {
                print = true;
            } else if (option.equals("--elements")
                    && ++index < arguments.length
                    && arguments[index].matches("\\d{1,9}")) {
                elements = Integer.parseInt(arguments[index]);
            } else {
                System.err.println("cannot use " + String.join(" ", arguments) + "; " + USAGE);
                System.exit(2);
            }
        }
        boolean correct;
        try (Pgas pgas = Pgas.join()) {
            correct = new LinkedList(pgas).run(elements, print);
        }
        if (!correct) {
            System.exit(1);
        }
    }

    private boolean run(int elements, boolean print) {
        GlobalPtr head = pgas.broadcast(0, pgas.rank() == 0 ? newNode(HEAD_VALUE) : GlobalPtr.NULL);
        pgas.barrier();

        long start = System.nanoTime();
        GlobalPtr tail = head;
        for (int element = 0; element < elements; element++) {
            GlobalPtr node = newNode(pgas.rank());
            append(tail, node);
            tail = node;
        }
        pgas.barrier();
        double millis = (System.nanoTime() - start) / 1e6;

        boolean correct = true;
        if (pgas.rank() == 0) {
            correct = check(head, elements, print);
            System.out.printf(Locale.ROOT, "appended %d nodes in %.1f ms%n", (long) elements * pgas.size(), millis);
            System.out.println("routes from rank 0: " + routes());
            System.out.println(correct ? "linked-list: OK" : "linked-list: FAILED");
        }
        // The nodes must outlast rank 0's walk.
        pgas.barrier();
        return correct;
    }

    /** A new segment is zeroed, so the node's next pointer is null. */
    private GlobalPtr newNode(long value) {
        GlobalPtr node = pgas.attach(NODE_BYTES).pointer();
        memory.putLong(node.plus(VALUE_OFFSET), value);
        return node;
    }

    /** A failed compare-and-swap returns the node that another rank linked first, which is the next one to try. */
    private void append(GlobalPtr staleTail, GlobalPtr node) {
        GlobalPtr tail = staleTail;
        while (!tail.isNull()) {
            tail = new GlobalPtr(memory.compareAndExchangeLong(tail, GlobalPtr.NULL.bits(), node.bits()));
        }
    }

    private boolean check(GlobalPtr head, int elements, boolean print) {
        long[] counts = new long[pgas.size()];
        long expectedNodes = (long) elements * pgas.size();
        long walked = 0;
        long misplaced = memory.getLong(head.plus(VALUE_OFFSET)) == HEAD_VALUE ? 0 : 1;
        StringBuilder drawing = new StringBuilder("[" + HEAD_VALUE + "]");
        // The bound ends the walk even if the list has a cycle.
        for (GlobalPtr node = next(head); !node.isNull() && walked <= expectedNodes; node = next(node)) {
            long value = memory.getLong(node.plus(VALUE_OFFSET));
            if (value == node.rank()) {
                counts[node.rank()]++;
            } else {
                misplaced++;
            }
            walked++;
            if (print) {
                drawing.append(walked % NODES_PER_LINE == 0 ? "\n  -> [" : " -> [")
                        .append(value)
                        .append(']');
            }
        }
        if (print) {
            System.out.println(drawing);
        }
        System.out.println("nodes per rank: " + Arrays.toString(counts));
        boolean correct = misplaced == 0 && Arrays.stream(counts).allMatch(count -> count == elements);
        if (!correct) {
            System.err.printf("expected %d nodes of each rank; %d hold a wrong value%n", elements, misplaced);
        }
        return correct;
    }

    private GlobalPtr next(GlobalPtr node) {
        return new GlobalPtr(memory.getLong(node));
    }

    private Map<RouteKind, Integer> routes() {
        Map<RouteKind, Integer> routes = new EnumMap<>(RouteKind.class);
        for (int rank = 0; rank < pgas.size(); rank++) {
            routes.merge(pgas.routeKind(rank), 1, Integer::sum);
        }
        return routes;
    }
}

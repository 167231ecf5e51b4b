package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListPart.Census;
import io.pgas.internal.pool.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Frees the nodes of one list that have a slot but are not linked. It waits for nobody, and any number may run at once.
 *
 * <p><b>Correctness.</b> The caller who holds such a node may be across the network, so its death cannot be proved. Instead it is
 * made unable to link the node. An appender tries to link behind a node that was the tail before its own node got its present
 * order, and gives it a new order before each further try. The sweep notes every node with its order, and then appends a
 * removed node, after which all those tries have succeeded or must fail. A noted node that a walk then misses was unlinked, or
 * cannot be linked with that order. The sweep takes it by a CAS on the order, so either the appender's next order comes first
 * and saves the node, or the appender learns that it needs another.
 */
public final class ListSweep {
    private final IntFunction<ListPart> parts;
    private final LinkedChain chain;
    private final List<Tally> tallies;

    /** Each node's order, by its pointer. */
    private final Map<Long, Long> suspects = new HashMap<>();

    private ListSweep(IntFunction<ListPart> parts, int home, List<Tally> tallies) {
        this.parts = parts;
        this.chain = new LinkedChain(parts, home, home);
        this.tallies = tallies;
    }

    /**
     * Sweeps a list, and returns false if its end could not be reached.
     *
     * @param tallies one for each rank
     * @throws io.pgas.OutOfGlobalMemoryException if there are suspects, and the home rank has no room for one empty node
     */
    public static boolean run(IntFunction<ListPart> parts, int home, List<Tally> tallies) {
        return new ListSweep(parts, home, tallies).run();
    }

    private boolean run() {
        for (int rank = 0; rank < tallies.size(); rank++) {
            int slot = 0;
            do {
                Census census = parts.apply(rank).census(slot);
                census.nodes().forEach(place -> suspects.put(place.node(), place.order()));
                slot = census.next();
            } while (slot != 0);
        }
        long mostIdleSteps = Batches.MAX_ELEMENTS + 8L * suspects.size();
        // A first walk spares a sound list the extra node. No walk meets the last node if that is removed.
        suspects.remove(chain.tip().node());
        if (!acquitLinked(mostIdleSteps)) {
            return false;
        }
        if (suspects.isEmpty()) {
            return true;
        }
        chain.appendRemoved();
        if (!acquitLinked(mostIdleSteps)) {
            return false;
        }
        suspects.forEach((node, order) -> {
            int rank = NodePointer.rank(node);
            if (parts.apply(rank).discard(new Place(node, order))) {
                tallies.get(rank).add(Tally.Item.LIST_NODES, 1);
            }
        });
        return true;
    }

    /** Walks past every node that is linked now. A link into a lost heap would keep it going round for ever. */
    private boolean acquitLinked(long mostIdleSteps) {
        long horizon = chain.tip().order();
        Place place = Place.START;
        while (place.order() < horizon) {
            Scan scan = Scan.locate(place, Batches.MAX_ELEMENTS);
            for (long idleSteps = 0; !scan.isFinished(); idleSteps++) {
                if (idleSteps > mostIdleSteps + 4L * scan.matches()) {
                    return false;
                }
                chain.step(scan);
            }
            scan.fetched().forEach(each -> suspects.remove(each.place().node()));
            if (scan.hasEnded()) {
                break;
            }
            place = scan.fetched().getLast().place();
        }
        return true;
    }
}

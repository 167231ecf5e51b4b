package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListPart.Census;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.pool.Tally;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * Frees the nodes of one list that have a slot but are not linked. It waits for nobody, and any number may run at once.
 *
 * <p><b>Correctness.</b> The caller who holds such a node may be across the network, so its death cannot be proved. Instead it is
 * made unable to link the node. An appender tries to link behind a node that was the tail before its own node got its present
 * order, and gives it a new order before each further try. The sweep notes each suspect with its order, and then appends a
 * removed node, after which all those tries have succeeded or must fail. A noted node that a walk then misses was unlinked, or
 * cannot be linked with that order. The sweep takes it by a CAS on the order, so either the appender's next order comes first
 * and saves the node, or the appender learns that it needs another.
 */
final class ListSweep {
    /** Bounds the Java heap that a sweep takes. Any more suspects are left to the next one. */
    private static final int MOST_SUSPECTS = 1 << 16;

    private final Shard<ListPart>[] parts;
    private final LinkedChain chain;
    private final Map<Integer, Tally> tallies;

    /** Each node's order, by its pointer. */
    private final Map<Long, Long> suspects = new HashMap<>();

    private ListSweep(Shard<ListPart>[] parts, int home, Map<Integer, Tally> tallies) {
        this.parts = parts;
        this.chain = new LinkedChain(parts, home, home);
        this.tallies = tallies;
    }

    /**
     * Sweeps a list's nodes on some ranks.
     *
     * @param tallies one for each of those ranks
     * @throws io.pgas.OutOfGlobalMemoryException if there are suspects, and the home rank has no room for one empty node
     */
    static void run(Structure list, Map<Integer, Tally> tallies) {
        new ListSweep(list.shards(ListOperations.TABLE), (int) list.descriptor().parameter(), tallies).run();
    }

    private void run() {
        findSuspects();
        if (suspects.isEmpty()) {
            return;
        }
        chain.appendRemoved();
        forEachLinked(chain.tip().order(), suspects::remove);
        suspects.forEach((node, order) -> {
            int rank = NodePointer.rank(node);
            if (parts[rank].get(ListOperations.DISCARD, new Place(node, order))) {
                Objects.requireNonNull(tallies.get(rank)).add(Tally.Item.LIST_NODES, 1);
            }
        });
    }

    /** A first walk rules out most nodes, at one bit each. A leaked node keeps its slot, so no walk meets that slot. */
    private void findSuspects() {
        Map<Integer, BitSet> linkedSlots = new HashMap<>();
        tallies.keySet().forEach(rank -> linkedSlots.put(rank, new BitSet()));
        long horizon = chain.tip().order();
        forEachLinked(horizon, node -> {
            BitSet slots = linkedSlots.get(NodePointer.rank(node));
            if (slots != null) {
                slots.set(NodePointer.slot(node));
            }
        });
        linkedSlots.forEach((rank, linked) -> {
            int slot = 0;
            do {
                Census census = parts[rank].get(ListOperations.CENSUS, slot);
                for (Place place : census.nodes()) {
                    if (place.order() < horizon && !linked.get(NodePointer.slot(place.node()))) {
                        suspects.put(place.node(), place.order());
                    }
                }
                slot = census.next();
            } while (slot != 0 && suspects.size() < MOST_SUSPECTS);
        });
        // No walk meets the last node if that is removed. This spares a sound list the extra node.
        suspects.remove(chain.tip().node());
    }

    /** Walks past every node that is linked now, given the order of a tip. */
    private void forEachLinked(long horizon, LongConsumer visitor) {
        Place place = Place.START;
        while (place.order() < horizon) {
            Scan scan = chain.run(Scan.locate(place, Batches.MAX_ELEMENTS));
            scan.fetched().forEach(each -> visitor.accept(each.place().node()));
            if (scan.hasEnded()) {
                return;
            }
            place = scan.fetched().getLast().place();
        }
    }
}

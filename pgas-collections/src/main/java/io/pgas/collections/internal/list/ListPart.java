package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import java.util.List;

/**
 * The steps that {@link LinkedChain} takes on one rank's share of a list. Each touches that heap alone, checks the pointers
 * that it follows, and holds nothing afterwards; so it is as safe an hour late as at once.
 */
public interface ListPart {
    /** What {@link #append} returns for a node that has been freed. */
    long GONE = 0;

    /** A value of the tail, and an order that is higher than that node's. */
    record Tip(long node, long order) {}

    /** The nodes in a range of slots, linked or not, and the slot after that range, or 0 at the end. */
    record Census(List<Place> nodes, int next) {}

    /** Makes a node that nothing links to, and returns its pointer. */
    long create(byte[] element, long order);

    /** Makes a node that nothing links to and that is already removed, so that linking it changes no contents. */
    long createRemoved(long order);

    /** Changes the order of a node that is not yet linked. Returns false if a sweep has taken the node. */
    boolean reorder(long node, long order);

    /** Links {@code node} behind {@code last} if that has no successor. Returns its successor now, or {@link #GONE}. */
    long append(long last, long node);

    /** On the home rank: moves the tail to {@code to} if it is at {@code from}, and then reads it. */
    Tip advanceTail(long from, long to);

    /** Swaps {@code node} for {@code successor} in the link of {@code before}, if that is not removed. */
    boolean bypass(long before, long node, long successor);

    /** Frees a node that has been unlinked, or was never linked. */
    void free(long node);

    /** Walks from the scan's next node for as long as the nodes are on this rank and not removed. */
    void walk(Scan scan);

    /** Lists the nodes in a bounded number of slots. */
    Census census(int firstSlot);

    /** Frees a node that a {@link ListSweep} has proved unlinked, unless it has gone or been given another order. */
    boolean discard(Place place);
}

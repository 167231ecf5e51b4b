package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Scan;

/**
 * The steps that {@link LinkedChain} takes on one rank's share of a list. Each touches that heap alone, checks the pointers
 * that it follows, and holds nothing afterwards; so it is as safe an hour late as at once.
 */
public interface ListPart {
    /** What {@link #append} returns for a node that has been freed. */
    long GONE = 0;

    /** A value of the tail, and an order that is higher than that node's. */
    record Tip(long node, long order) {}

    /** Makes a node that nothing links to, and returns its pointer. */
    long create(byte[] element, long order);

    /** Changes the order of a node that is not yet linked. */
    void reorder(long node, long order);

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
}

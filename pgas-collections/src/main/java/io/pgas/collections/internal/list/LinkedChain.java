package io.pgas.collections.internal.list;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.list.ListPart.Tip;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.memory.Damage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The list's algorithm: steps on one rank after another, taken by the caller.
 *
 * <p><b>Correctness.</b> This is Harris's list (2001) with Michael's rule that a walk unlinks each marked node before it goes
 * on (2002), and with Michael and Scott's tail (1996). The contents are the unmarked nodes. We depart in reclamation. A caller
 * across the network cannot be proved dead, so a hazard that it held between trips could never be cleared. Hazards therefore
 * last one {@linkplain ListPart step}, and what a caller carries between steps is only a {@link NodePointer}, which is never
 * given out twice. A late step finds its node or learns that it is gone, and no CAS on a link or the tail can suffer ABA.
 * These always hold:
 *
 * <ol>
 *   <li>A node is linked only behind one that has been the tail, and with a higher order. The tail moves one node forward at
 *       a time. So it has reached every node that has a successor.
 *   <li>A marked link changes only from "last" to a successor. A node is unlinked only once it is marked, has a successor and
 *       the tail has left it, by a CAS on an unmarked link. So unmarked nodes, the last node and the tail are all linked.
 *   <li>Only the winner of that CAS frees the node. So a node that is gone had been removed.
 * </ol>
 *
 * <p>An append takes effect at the CAS that links it, a removal when it sets the mark, and a find on reading an unmarked link.
 * "Absent" takes effect on reading the last node's link: nodes join only at the end, so by then the walk has seen each node
 * that was ever linked, or that node had been removed.
 *
 * <p>No step waits, and one fails only because another caller made progress. A caller that stops between steps leaves a
 * lagging tail or a marked node, and the next caller to pass finishes either. It keeps back at most one node, made but not yet
 * linked or unlinked but not yet freed, which leaks if it dies. A {@link ListSweep} takes such a node, from the dead
 * and the slow alike; a slow appender then makes another.
 */
public final class LinkedChain implements Chain {
    private static final System.Logger LOG = System.getLogger(LinkedChain.class.getName());

    /** In place of a pointer: a sweep took the node before it could be linked. */
    private static final long SWEPT = 1;

    private final Shard<ListPart>[] parts;
    private final int home;
    private final int own;

    /** The tip after this handle's last append. It saves a trip while nobody else appends. A race on it is harmless. */
    private @Nullable Tip lastTip;

    /**
     * Touches no memory.
     *
     * @param home the rank that holds the sentinel and the tail
     * @param own the rank on which this caller's nodes live
     */
    public LinkedChain(Shard<ListPart>[] parts, int home, int own) {
        this.parts = parts;
        this.home = home;
        this.own = own;
    }

    /** Opens a structure of the list's kind. */
    public LinkedChain(Structure list, int own) {
        this(list.shards(ListOperations.TABLE), (int) list.descriptor().parameter(), own);
    }

    public void append(byte[] element) {
        appendNode(element);
    }

    public void appendAll(List<byte[]> elements) {
        for (int added = 0; added < elements.size(); added++) {
            try {
                append(elements.get(added));
            } catch (PgasException failure) {
                throw Batches.failureAfter(added, elements.size(), failure);
            }
        }
    }

    @Override
    public void step(Scan scan) {
        scan.absorb(partOf(scan.next()).get(ListOperations.WALK, scan));
        if (scan.beyond() == Node.END) {
            return;
        }
        try {
            scan.goTo(unlink(scan.anchor(), scan.next(), scan.beyond()) ? scan.beyond() : scan.anchor());
        } catch (RankUnavailableException lost) {
            if (!scan.isFinished()) {
                throw lost;
            }
            leaveToOthers(lost);
        }
    }

    /** Gives the last node a successor, without changing the contents. */
    void appendRemoved() {
        appendNode(null);
    }

    Tip tip() {
        return advanceTail(Scan.HEAD, Scan.HEAD);
    }

    private void appendNode(byte @Nullable [] element) {
        Shard<ListPart> ownPart = parts[own];
        Tip tip = lastTip;
        long node;
        long last;
        do {
            if (tip == null || rankOf(tip.node()) != own) {
                tip = tip();
            }
            node = element == null
                    ? ownPart.run(ListOperations.CREATE_REMOVED, tip.order(), 0)
                    : ownPart.run(ListOperations.CREATE, tip.order(), 0, element);
            last = link(ownPart, node, tip);
            tip = null;
        } while (last == SWEPT);
        try {
            lastTip = advanceTail(last, node);
        } catch (RankUnavailableException lost) {
            leaveToOthers(lost);
        }
    }

    /** Links a new node at the end, and returns the node before it, or {@link #SWEPT}. */
    private long link(Shard<ListPart> ownPart, long node, Tip firstTip) {
        Tip tip = firstTip;
        boolean inDoubt = false;
        try {
            // The tail never comes back to a node that it has left. Brent's method notices if it goes round.
            long checkpoint = tip.node();
            for (long tries = 1; ; tries++) {
                Shard<ListPart> lastPart = partOf(tip.node());
                lastPart.open(null);
                inDoubt = true;
                long successor = lastPart.run(ListOperations.APPEND, tip.node(), node);
                if (successor == node) {
                    return tip.node();
                }
                inDoubt = false;
                tip = advanceTail(tip.node(), successor == ListPart.GONE ? tip.node() : successor);
                if (tip.node() == checkpoint) {
                    ownPart.run(ListOperations.FREE, node);
                    throw Damage.found("a list's tail leads to no last node, as after the loss of a heap");
                }
                checkpoint = Long.bitCount(tries) == 1 ? tip.node() : checkpoint;
                if (ownPart.run(ListOperations.REORDER, node, tip.order()) == 0) {
                    return SWEPT;
                }
            }
        } catch (RankUnavailableException lost) {
            if (lost.rank() != own && (!inDoubt || lost.outcome() == RankUnavailableException.Outcome.NOT_APPLIED)) {
                ownPart.run(ListOperations.FREE, node);
            }
            throw lost;
        }
    }

    private boolean unlink(long before, long node, long successor) {
        advanceTail(node, successor);
        boolean unlinked =
                partOf(before).get(ListOperations.BYPASS, new ListOperations.Bypass(before, node, successor));
        if (unlinked) {
            partOf(node).run(ListOperations.FREE, node);
        }
        return unlinked;
    }

    /** The operation has taken effect, so to fail now would tell the caller a falsehood. */
    private static void leaveToOthers(RankUnavailableException lost) {
        LOG.log(System.Logger.Level.DEBUG, "a list operation succeeded but could not tidy up", lost);
    }

    private Tip advanceTail(long from, long to) {
        return parts[home].get(ListOperations.ADVANCE_TAIL, new ListOperations.Move(from, to));
    }

    private Shard<ListPart> partOf(long node) {
        Damage.require(rankOf(node) < parts.length, "a list's link leads to no rank");
        return parts[rankOf(node)];
    }

    private int rankOf(long node) {
        return node == Scan.HEAD ? home : NodePointer.rank(node);
    }
}

package io.pgas.collections.internal.chain;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Bookmark;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/**
 * Nodes in one pool that are appended at the end, removed anywhere, and moved by compaction: the links of a queue and of a
 * work queue. A node begins with a link and an order, as a {@link Node} does. Callers hold a guard of the pool.
 *
 * <pre>
 * link     tentative:1 | the successor's address, or 0:59 | fixed:1 | closed:1 | moved:1 | removed:1
 * vacancy  how many nodes have been appended:60 | 0100, or 0 before the first
 * </pre>
 *
 * <p>The sentinel's link and the tail each hold a node's address, or a vacancy while the chain has no node.
 *
 * <p><b>Correctness.</b> Appending is Michael and Scott's (1996). Removal is Harris's mark and unlink (2001) under Michael's
 * hazard pointers (2002), and the contents are the unmarked nodes. These always hold:
 *
 * <ol>
 *   <li>A node is appended only behind the tail, with the tail's order plus one. So the last node's order is the number of
 *       appends, and the tail has reached every node that has a successor.
 *   <li>A marked link changes its successor only from none to one. A node is unlinked only once it is marked, {@linkplain
 *       Owner#settle settled}, has a successor and the tail has left it. So an unmarked node is still linked, and so is the node
 *       that its link names. That makes a hazard good if afterwards the tail or an unmarked link is seen to name its node.
 *   <li>A node is <i>moved</i> by one CAS, which marks it and makes its copy, of the same order, its successor. Whoever means
 *       to remove a node, or to change anything else in it, first <i>fixes</i> it. A fixed node is never moved, so a copy is exact.
 *   <li>A removed node that is the only one is <i>closed</i>, so that it gets no successor. Anybody then puts a vacancy in the
 *       sentinel's link, and after that in the tail. A vacancy never comes back, so a late appender cannot mistake it.
 * </ol>
 *
 * <p>No step waits, and a CAS fails only because another caller made progress. A caller that stops midway leaves a lagging
 * tail or a marked or closed node, and the next caller finishes each. One that dies leaks at most the node in its hands.
 *
 * <p>Orders never fall along a link, and rise after an unmarked node. A walk that finds otherwise reports damage.
 */
public final class NodeChain {
    /** What the structure that is made of a chain knows of its nodes. */
    public interface Owner {
        /** Returns the size for which a protected node was allocated. */
        int bytes(long node);

        /** Finishes whatever must precede the unlinking of the nodes that are marked now. It leaves hazards 0 and 1 alone. */
        default void settle(Guard guard) {}

        /** Takes over a protected node that was removed and has just been unlinked. */
        default void unlinked(Guard guard, long node) {
            guard.retire(node);
        }
    }

    /** No node: the walk's own node has been marked, so its link proves nothing. */
    public static final long LOST = -1;

    /** Walks alternate between hazards 0 and 1. */
    public static final int FIRST_HAZARD = 0;

    private static final long MOVED = 2;
    private static final long CLOSED = 4;
    private static final long FIXED = 8;

    /** Is on a copy until a walk has found it linked. */
    private static final long TENTATIVE = Long.MIN_VALUE;

    private static final long FLAGS = Node.REMOVED | MOVED | CLOSED | FIXED | TENTATIVE;
    private static final int VACANCY_SHIFT = 4;
    private static final int HEADER_BYTES = 2 * Long.BYTES;

    /** Only so many compactions during one call could make it meet more nodes of one order. */
    private static final int MOST_EQUAL_ORDERS = 1 << 14;

    private static final String OUT_OF_ORDER = "a queue's link leads backwards, or to no node";

    private final Memory memory;
    private final long sentinel;
    private final long tail;
    private final long orderBase;
    private final Owner owner;

    /** Touches no memory. The sentinel and the tail start as zero, and the orders of the nodes count up from {@code orderBase}. */
    public NodeChain(Memory memory, long sentinel, long tail, long orderBase, Owner owner) {
        this.memory = memory;
        this.sentinel = sentinel;
        this.tail = tail;
        this.orderBase = orderBase;
        this.owner = owner;
    }

    /** Tells a node from a vacancy, in what {@link #protectLast} returns. */
    public static boolean isNode(long last) {
        return last != 0 && (last & CLOSED) == 0;
    }

    /** Never turns false again. */
    public boolean wasEverUsed() {
        return Node.link(memory, sentinel) != 0;
    }

    /** Tells whether the sentinel leads straight to the tail, as it does in an empty chain at rest. */
    public boolean isShort() {
        return Node.link(memory, sentinel) == memory.getLongVolatile(tail);
    }

    /** Returns how many appends there had been when that was the last node, or the vacancy. */
    public long appendsUpTo(long last) {
        return isNode(last) ? Node.order(memory, last) - orderBase : last >>> VACANCY_SHIFT;
    }

    /** Returns what was the tail and the end at one moment during the call: a node under the first hazard, or a vacancy. */
    public long protectLast(Guard guard) {
        long passed = -1;
        for (int equals = 0; ; ) {
            long last = memory.getLongVolatile(tail);
            if (!isNode(last)) {
                long first = Node.link(memory, sentinel);
                if (first == last) {
                    return last;
                }
                Damage.require(isNode(first) || memory.getLongVolatile(tail) != last, OUT_OF_ORDER);
                memory.compareAndSetLong(tail, last, first);
                continue;
            }
            guard.protect(FIRST_HAZARD, last);
            if (memory.getLongVolatile(tail) == last) {
                long link = Node.link(memory, last);
                if (successor(link) == Node.END && (link & CLOSED) == 0) {
                    return last;
                }
                long order = Node.order(memory, last);
                Damage.require(order > passed || (order == passed && ++equals < MOST_EQUAL_ORDERS), OUT_OF_ORDER);
                passed = order;
                if ((link & CLOSED) != 0) {
                    vacate(guard, last);
                } else {
                    memory.compareAndSetLong(tail, last, successor(link));
                }
            }
        }
    }

    /** Gives a new node the next order and links it, unless what {@link #protectLast} returned is no longer the end. */
    public boolean tryAppend(long last, long node) {
        Node.setOrder(memory, node, orderBase + appendsUpTo(last) + 1);
        return tryLinkBehind(last, node);
    }

    /** Returns the first unmarked node, under the first hazard, or {@link Node#END}. */
    public long protectFirst(Guard guard) {
        return protectLiveAfter(guard, sentinel, FIRST_HAZARD);
    }

    /** Returns the first unmarked node after the sentinel or a protected one, protected; or {@link Node#END}, or {@link #LOST}. */
    public long protectLiveAfter(Guard guard, long before, int hazard) {
        long passed = 0;
        for (int equals = 0; ; ) {
            long word = Node.link(memory, before);
            if (Node.isRemoved(word)) {
                Damage.require(before != sentinel, "a queue's sentinel is marked as removed");
                return LOST;
            }
            long node = successor(word);
            if (node == Node.END) {
                return Node.END;
            }
            guard.protect(hazard, node);
            if (Node.link(memory, before) != word) {
                continue;
            }
            long order = Node.order(memory, node);
            Damage.require(
                    order > (before == sentinel ? 0 : Node.order(memory, before)) && order >= passed, OUT_OF_ORDER);
            long link = Node.link(memory, node);
            if (!Node.isRemoved(link)) {
                if ((link & TENTATIVE) != 0) {
                    memory.getAndBitwiseAndLong(node, ~TENTATIVE);
                }
                return node;
            }
            if (successor(link) == Node.END) {
                return Node.END;
            }
            Damage.require(successor(link) != node && (order > passed || ++equals < MOST_EQUAL_ORDERS), OUT_OF_ORDER);
            passed = order;
            owner.settle(guard);
            unlink(guard, before, node, link);
        }
    }

    /**
     * Tells whether an address that may be stale or made up is that of an unmarked node of that order, and puts it under the
     * first hazard.
     *
     * <p>A retired block stays marked or tentative until it is reused. A new node in it has order 0, one of another chain or a
     * higher one, because it was allocated before its appender read the tail. A copy has its tentative link before its order,
     * and the hazard keeps it in the block. So an order between two readings of a link without either flag proves the node linked.
     */
    public boolean probe(Guard guard, long node, long order) {
        return guard.probe(FIRST_HAZARD, node)
                && (Node.link(memory, node) & (Node.REMOVED | TENTATIVE)) == 0
                && Node.order(memory, node) == order
                && (Node.link(memory, node) & (Node.REMOVED | TENTATIVE)) == 0;
    }

    /** Keeps a protected node from ever being moved, and tells whether it was still unmarked: neither moved nor removed. */
    public boolean fix(long node) {
        return !Node.isRemoved(memory.getAndBitwiseOrLong(node, FIXED));
    }

    /** Tries once to unlink a protected node that followed {@code before}, and is marked and settled, given its link. */
    public void unlink(Guard guard, long before, long node, long link) {
        long successor = successor(link);
        if (successor == Node.END) {
            return;
        }
        if (memory.getLongVolatile(tail) == node) {
            memory.compareAndSetLong(tail, node, successor);
        }
        long flags = before == sentinel ? 0 : Node.link(memory, before) & (FIXED | TENTATIVE);
        if (Node.swapLink(memory, before, node | flags, successor | flags)) {
            if ((link & MOVED) != 0) {
                guard.retire(node);
            } else {
                owner.unlinked(guard, node);
            }
        }
    }

    /** Names the last node, and then each unmarked one before it. Together they are all that stay linked throughout. */
    public void trace(Guard guard, LongConsumer reached) {
        // Of the nodes that are linked now, only the last can be removed and yet escape being unlinked by the walk.
        long last = protectLast(guard);
        if (isNode(last)) {
            long lastOrder = Node.order(memory, last);
            reached.accept(last);
            LongPredicate visitor = node -> {
                reached.accept(node);
                return true;
            };
            walk(guard, sentinel, lastOrder - 1, visitor, () -> true);
        }
    }

    /** Does the same in a heap that nobody else uses, and requires that the links lead to the tail. */
    public void check(Guard guard, LongConsumer reached) {
        long last = protectLast(guard);
        long[] beforeLast = {sentinel};
        trace(guard, node -> {
            reached.accept(node);
            beforeLast[0] = node == last ? beforeLast[0] : node;
        });
        Damage.require(
                (!isNode(last) || successor(Node.link(memory, beforeLast[0])) == last)
                        && Node.order(memory, sentinel) == 0,
                "its links do not lead to its tail");
    }

    /** Moves the nodes that are being evacuated, apart from those that are about to be removed. */
    public void relocate(Guard guard, Evacuation evacuation) {
        long last = protectLast(guard);
        Bookmark mark = evacuation.bookmark(sentinel);
        if (isNode(last) && !mark.isAtEnd) {
            long lastOrder = Node.order(memory, last);
            long stop = walk(
                    guard,
                    mark.place != 0 && probe(guard, mark.place, mark.order) ? mark.place : sentinel,
                    lastOrder,
                    node -> !evacuation.contains(node) || !tryMove(guard, evacuation, node),
                    evacuation::mayContinue);
            mark.isAtEnd = stop == Node.END;
            mark.place = stop;
            mark.order = mark.isAtEnd ? 0 : Node.order(memory, stop);
        }
    }

    /** Lets go of the last node if it has been removed and is the only one. Returns false if there is an unmarked node. */
    public boolean dropRemovedIfAlone(Guard guard) {
        if (protectFirst(guard) != Node.END) {
            return false;
        }
        long last = protectLast(guard);
        long link = isNode(last) ? Node.link(memory, last) : 0;
        if (Node.isRemoved(link) && successor(link) == Node.END && Node.link(memory, sentinel) == last) {
            owner.settle(guard);
            if (Node.swapLink(memory, last, link, link | CLOSED)) {
                vacate(guard, last);
            }
        }
        return true;
    }

    /** Lets go of a removed last node that others precede, by linking an empty {@link Node} that is removed too behind it. */
    public void replaceRemovedLast(Guard guard, Evacuation evacuation) {
        long last = protectLast(guard);
        if (!isNode(last)
                || !Node.isRemoved(Node.link(memory, last))
                || (Node.isEmpty(memory, last) && !evacuation.contains(last))) {
            return;
        }
        long order = Node.order(memory, last);
        long stub = Node.createStub(memory, evacuation, last, Node.REMOVED, order);
        if (stub != 0 && tryLinkBehind(last, stub)) {
            // If the step ends first, the node stays linked until another walk or the head reaches it.
            walk(guard, sentinel, order, _ -> true, evacuation::mayContinue);
        } else if (stub != 0) {
            guard.free(stub);
        }
    }

    /**
     * Visits the unmarked nodes up to an order, from the start again whenever its own is marked. The visitor returns false if
     * it has marked the node. Returns {@link Node#END}, or the protected node after which it was not to continue.
     *
     * @param from the sentinel, or a node under the first hazard
     */
    private long walk(Guard guard, long from, long lastOrder, LongPredicate visitor, BooleanSupplier mayContinue) {
        long before = from;
        for (int hazard = from == sentinel ? FIRST_HAZARD : FIRST_HAZARD ^ 1; ; ) {
            long node = protectLiveAfter(guard, before, hazard);
            if (node == LOST) {
                before = sentinel;
            } else if (node == Node.END || Node.order(memory, node) > lastOrder) {
                return Node.END;
            } else if (visitor.test(node)) {
                if (!mayContinue.getAsBoolean()) {
                    return node;
                }
                before = node;
                hazard ^= 1;
            }
        }
    }

    /** Tries once to move a protected node that the tail has reached, and tells whether it has. */
    private boolean tryMove(Guard guard, Evacuation evacuation, long node) {
        long link = Node.link(memory, node);
        int bytes = owner.bytes(node);
        long copy = (link & FLAGS) == 0 ? evacuation.allocate(bytes) : 0;
        if (copy == 0) {
            return false;
        }
        // The tail must not come to rest on a copy that has a successor.
        if (link != Node.END && memory.getLongVolatile(tail) == node) {
            memory.compareAndSetLong(tail, node, link);
        }
        memory.putLongVolatile(copy, link | TENTATIVE);
        Node.setOrder(memory, copy, Node.order(memory, node));
        Node.copy(memory, node + HEADER_BYTES, copy + HEADER_BYTES, bytes - HEADER_BYTES);
        if (!Node.swapLink(memory, node, link, copy | MOVED | Node.REMOVED)) {
            guard.retire(copy);
            return false;
        }
        return true;
    }

    private boolean tryLinkBehind(long last, long node) {
        boolean linked;
        if (isNode(last)) {
            long flags = Node.link(memory, last) & (FLAGS & ~CLOSED);
            linked = Node.swapLink(memory, last, flags, node | flags);
        } else {
            linked = Node.swapLink(memory, sentinel, last, node);
        }
        if (linked) {
            memory.compareAndSetLong(tail, last, node);
        }
        return linked;
    }

    /** Takes a protected node that is closed out of the chain. Does no harm if repeated. */
    private void vacate(Guard guard, long node) {
        long vacancy = appendsUpTo(node) << VACANCY_SHIFT | CLOSED;
        Node.swapLink(memory, sentinel, node, vacancy);
        if (memory.compareAndSetLong(tail, node, vacancy)) {
            owner.unlinked(guard, node);
        }
    }

    private static long successor(long link) {
        return (link & CLOSED) != 0 ? Node.END : link & ~FLAGS;
    }
}

package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.ReachedBlocks;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The algorithm of one chain of a {@link Fifo}. Callers hold a guard of its pool.
 *
 * <p><b>Correctness.</b> Appending is Michael and Scott's (1996). Removal is Harris's mark and unlink (2001) under Michael's
 * hazard pointers (2002), at the front and in the middle alike, and the contents are the unmarked nodes. We depart in
 * counting removals exactly, so that the size and the capacity are exact whoever dies. These always hold:
 *
 * <ol>
 *   <li>A node is linked only behind the tail, with the tail's order plus one. So the last node's order is the number of
 *       appends, and the tail has reached every node that has a successor.
 *   <li>A node is marked only while the <i>removals</i> word holds a claim on it. A remover reads the settled count, sees
 *       its node unmarked, and swaps that count for a claim. Anybody may then mark the node and settle the word at the next
 *       count. Counts never recur, so no node is claimed twice, and a settled count is the number of marks ever set.
 *   <li>A node is unlinked only once it is marked, settled, has a successor and the tail has left it. A marked link changes
 *       only from "last" to a successor, so an unmarked node is still linked, and so is the node that its link names. That
 *       makes a hazard good if afterwards the tail, a claim or an unmarked link is seen to name its node.
 * </ol>
 *
 * <p>An offer takes effect when it links. The count that it read cannot have fallen since, so the size stays within the
 * capacity; and if it refuses, the queue was full when it read the count. A removal takes effect at the mark; a poll had
 * seen every earlier node marked, and marks stay. "Empty" and "absent" take effect on reading the last node's link, a peek or
 * a find on reading its node's, and the size on reading the last link between two reads of one count.
 *
 * <p>No step waits, and a CAS fails only because another caller made progress. A caller that stops midway leaves a lagging
 * tail, a claim or a marked node, and the next caller finishes each. One that dies leaks at most the node in its hands. If
 * it dies after a claim, the element is removed and nobody receives it.
 *
 * <p>Orders rise along every link, whatever others do. A walk that finds otherwise reports damage, and so none is endless.
 */
final class LinkedFifo {
    /** Walks alternate between hazards 0 and 1. */
    private static final int FIRST_HAZARD = 0;

    private static final int VICTIM_HAZARD = 2;

    /** No node: the walk's own node has been removed, so its link proves nothing. */
    private static final long LOST = -1;

    private static final String OUT_OF_ORDER = "a queue's link leads backwards, or to no node";

    private final Memory memory;
    private final WaitingProcesses putters;
    private final long orderBase;
    private final long sentinel;
    private final long removals;
    private final long checkpoint;
    private final long tail;

    /** Touches no memory. The chain's words are at {@code root}, and the orders of its nodes count up from {@code orderBase}. */
    LinkedFifo(Memory memory, long root, long orderBase, WaitingProcesses putters) {
        this.memory = memory;
        this.putters = putters;
        this.orderBase = orderBase;
        this.sentinel = root + QueueRoot.SENTINEL;
        this.removals = root + QueueRoot.REMOVALS;
        this.checkpoint = root + QueueRoot.CHECKPOINT;
        this.tail = root + QueueRoot.TAIL;
    }

    /** The last node stays linked after its removal, so this never turns false again. */
    boolean wasEverUsed() {
        return Node.link(memory, sentinel) != Node.END;
    }

    byte @Nullable [] peek(Guard guard) {
        // Settling first means that a dead caller's claim does not take effect long after its death.
        settledCount(guard);
        long first = protectLiveAfter(guard, sentinel, FIRST_HAZARD);
        return first == Node.END ? null : Node.element(memory, first);
    }

    long size(Guard guard) {
        while (true) {
            long removed = settledCount(guard);
            long appended = appendsUpTo(protectLast(guard));
            if (memory.getLongVolatile(removals) == QueueRoot.settled(removed)) {
                return appended - removed;
            }
        }
    }

    /** Returns a number that rises with every append and removal. While it is 0, reading it is one access. */
    long version(Guard guard) {
        return wasEverUsed() ? settledCount(guard) + appendsUpTo(protectLast(guard)) : 0;
    }

    boolean holdsAnchorOf(Scan scan) {
        long order = switchOrder(scan.anchorOrder());
        return scan.anchorOrder() > 0 && order > orderBase && order - orderBase < QueueRoot.RETURNED_ORDERS;
    }

    /** Takes a scan a bounded way further, and tells whether it has reached the end of this chain. */
    boolean step(Guard guard, Scan scan) {
        settledCount(guard);
        long anchor = protectAnchor(guard, scan);
        int hazard = FIRST_HAZARD ^ 1;
        for (int visits = 0; visits < Batches.MAX_ELEMENTS && !scan.isFinished(); visits++) {
            long node = protectLiveAfter(guard, anchor, hazard);
            if (node == Node.END) {
                return true;
            } else if (node == LOST) {
                scan.restart();
                anchor = sentinel;
            } else if (!scan.visit(memory, node, node, switchOrder(Node.order(memory, node)))) {
                anchor = node;
                hazard ^= 1;
            } else if (remove(guard, anchor, node)) {
                scan.countRemoval();
            }
        }
        // The next step would start over, and come no further.
        Damage.require(
                scan.isFinished() || anchor == sentinel || guard.probe(VICTIM_HAZARD, anchor),
                "a queue's link leads to no block of that queue");
        return false;
    }

    /** As {@link io.pgas.internal.pool.Tracer#trace}. */
    void trace(Guard guard, LongConsumer reached) {
        // Of the nodes that are linked now, only the last can be removed and yet escape being unlinked by the walk.
        long last = protectLast(guard);
        long lastOrder = Node.order(memory, last);
        reached.accept(last);
        long anchor = sentinel;
        for (int hazard = FIRST_HAZARD; ; hazard ^= 1) {
            long node = protectLiveAfter(guard, anchor, hazard);
            if (node == LOST) {
                anchor = sentinel;
            } else if (node == Node.END || Node.order(memory, node) >= lastOrder) {
                return;
            } else {
                reached.accept(node);
                anchor = node;
            }
        }
    }

    /** As {@link io.pgas.internal.pool.Tracer#check}. */
    void check(Guard guard, ReachedBlocks reached) {
        long removed = settledCount(guard);
        long last = protectLast(guard);
        var walked = new Object() {
            long beforeLast = sentinel;
            long elements;
        };
        trace(guard, node -> {
            if (node != sentinel) {
                reached.add(node, Node.bytes(memory, node));
                walked.elements += Node.isRemoved(Node.link(memory, node)) ? 0 : 1;
                walked.beforeLast = node == last ? walked.beforeLast : node;
            }
        });
        Damage.require(
                Node.link(memory, walked.beforeLast) == (last == sentinel ? Node.END : last),
                "its links do not lead to its tail");
        long recent = memory.getLongVolatile(checkpoint);
        Damage.require(
                walked.elements == appendsUpTo(last) - removed
                        && Node.order(memory, sentinel) == 0
                        && recent >= 0
                        && recent <= removed,
                "its counts do not fit its elements");
    }

    /** Tells whether the size is above zero. A waiter would spin on elements that are counted and cannot be reached. */
    boolean hasElement(Guard guard) {
        long removed = settledCount(guard);
        long appended = appendsUpTo(protectLast(guard));
        if (protectLiveAfter(guard, sentinel, FIRST_HAZARD) != Node.END) {
            return true;
        }
        Damage.require(appended <= removed || settledCount(guard) != removed, "a queue has lost elements");
        return false;
    }

    /** Appends, unless the chain holds {@code capacity} elements. */
    boolean append(Guard guard, byte[] element, long capacity) {
        if (capacity != Fifo.UNBOUNDED && isFull(guard, protectLast(guard), capacity)) {
            // A full queue says so even on a full heap, and copies nothing.
            return false;
        }
        long node = Node.create(memory, guard, element, 0);
        while (true) {
            long last = protectLast(guard);
            if (capacity != Fifo.UNBOUNDED && isFull(guard, last, capacity)) {
                guard.free(node);
                return false;
            }
            Node.setOrder(memory, node, orderBase + appendsUpTo(last) + 1);
            long mark = Node.link(memory, last) & Node.REMOVED;
            if (Node.swapLink(memory, last, Node.END | mark, node | mark)) {
                advanceTail(last, node);
                return true;
            }
        }
    }

    private boolean isFull(Guard guard, long last, long capacity) {
        return appendsUpTo(last) - settledCount(guard) >= capacity;
    }

    private long appendsUpTo(long node) {
        // A sentinel's order is 0 in either chain.
        return Math.max(0, Node.order(memory, node) - orderBase);
    }

    /** Turns a stored order into a scan's, in which the elements that were given back come first, or the reverse. */
    private static long switchOrder(long order) {
        return order ^ QueueRoot.RETURNED_ORDERS;
    }

    /** Returns a protected node that was the tail and the last at one moment during the call. */
    private long protectLast(Guard guard) {
        for (long passed = -1; ; ) {
            long word = memory.getLongVolatile(tail);
            guard.protect(FIRST_HAZARD, word);
            if (memory.getLongVolatile(tail) == word) {
                long node = word == 0 ? sentinel : word;
                long successor = Node.successor(Node.link(memory, node));
                if (successor == Node.END) {
                    return node;
                }
                long order = Node.order(memory, node);
                Damage.require(order > passed, OUT_OF_ORDER);
                passed = order;
                advanceTail(node, successor);
            }
        }
    }

    private void advanceTail(long from, long to) {
        memory.compareAndSetLong(tail, from == sentinel ? 0 : from, to);
    }

    byte @Nullable [] removeFirst(Guard guard) {
        while (true) {
            long first = protectLiveAfter(guard, sentinel, FIRST_HAZARD);
            if (first == Node.END) {
                // An empty chain at rest has nothing before its tail. A taker must not wait for elements that are cut
                // off.
                if (Node.link(memory, sentinel) == memory.getLongVolatile(tail) || !hasElement(guard)) {
                    return null;
                }
                continue;
            }
            // Copied first, so that running out of Java heap loses nothing.
            byte[] element = Node.element(memory, first);
            if (remove(guard, sentinel, first)) {
                return element;
            }
        }
    }

    /** Removes a protected node that followed {@code before}, unless another caller has. */
    private boolean remove(Guard guard, long before, long node) {
        while (true) {
            long count = settledCount(guard);
            if (Node.isRemoved(Node.link(memory, node))) {
                return false;
            }
            long recent = memory.getLongVolatile(checkpoint);
            long claim = QueueRoot.claim(node, count);
            if (count - recent >= QueueRoot.CHECKPOINT_SPAN) {
                memory.compareAndSetLong(checkpoint, recent, count);
            } else if (memory.compareAndSetLong(removals, QueueRoot.settled(count), claim)) {
                long successor = Node.successor(settle(claim, count));
                putters.signal();
                if (successor != Node.END) {
                    unlink(guard, before, node, successor);
                }
                return true;
            }
        }
    }

    /** Returns how many nodes had been marked at one moment during the call, finishing any claim that it meets. */
    private long settledCount(Guard guard) {
        while (true) {
            long word = memory.getLongVolatile(removals);
            if (!QueueRoot.isClaim(word)) {
                return QueueRoot.count(word);
            }
            guard.protect(VICTIM_HAZARD, QueueRoot.victim(word));
            if (memory.getLongVolatile(removals) == word) {
                // The checkpoint can be too new only if the claim has been settled, and then the count goes unused.
                settle(word, QueueRoot.countBefore(word, memory.getLongVolatile(checkpoint)));
            }
        }
    }

    /** Marks and counts a claim's victim, which is protected, and returns its link. Does no harm if repeated. */
    private long settle(long claim, long countBefore) {
        long link = Node.mark(memory, QueueRoot.victim(claim));
        memory.compareAndSetLong(removals, claim, QueueRoot.settled(countBefore + 1));
        return link;
    }

    /** Returns the first unmarked node after a protected one, protected; or {@link Node#END}, or {@link #LOST}. */
    private long protectLiveAfter(Guard guard, long before, int hazard) {
        while (true) {
            long node = Node.link(memory, before);
            if (Node.isRemoved(node)) {
                Damage.require(before != sentinel, "a queue's sentinel is marked as removed");
                return LOST;
            }
            if (node == Node.END) {
                return Node.END;
            }
            guard.protect(hazard, node);
            if (Node.link(memory, before) != node) {
                continue;
            }
            Damage.require(Node.order(memory, node) > Node.order(memory, before), OUT_OF_ORDER);
            long link = Node.link(memory, node);
            if (!Node.isRemoved(link)) {
                return node;
            }
            if (Node.successor(link) == Node.END) {
                return Node.END;
            }
            settledCount(guard);
            unlink(guard, before, node, Node.successor(link));
        }
    }

    /** Tries once to unlink a protected node that is marked and settled. */
    private void unlink(Guard guard, long before, long node, long successor) {
        if (memory.getLongVolatile(tail) == node) {
            advanceTail(node, successor);
        }
        if (Node.swapLink(memory, before, node, successor)) {
            guard.retire(node);
        }
    }

    /**
     * Protects the node at which a scan resumes. Its block may have been freed or reused since the last step. A retired block
     * stays marked until it is reused, and a later node in it has order 0, one of the other chain or a higher one, because it was allocated before
     * its appender read the tail. So an unmarked link, and after it the same order, prove that the node is still linked.
     */
    private long protectAnchor(Guard guard, Scan scan) {
        long anchor = scan.anchor();
        if (holdsAnchorOf(scan)
                && guard.probe(FIRST_HAZARD, anchor)
                && !Node.isRemoved(Node.link(memory, anchor))
                && Node.order(memory, anchor) == switchOrder(scan.anchorOrder())) {
            return anchor;
        }
        scan.restart();
        return sentinel;
    }
}

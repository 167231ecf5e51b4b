package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.NodeChain;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.shard.WaitingProcesses;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.ReachedBlocks;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The algorithm of one chain of a {@link Fifo}. Callers hold a guard of its pool.
 *
 * <p><b>Correctness.</b> The elements are the unmarked nodes of a {@link NodeChain}. We add an exact count of removals, so that
 * the size and the capacity are exact whoever dies. A node is marked as removed only while the <i>removals</i> word holds a claim
 * on it. A remover reads the settled count, fixes its node and finds it unmarked, and swaps that count for a claim. Anybody may
 * then mark the node and settle the word at the next count. Counts never recur, so no node is claimed twice, and a settled count
 * is the number of removals ever made. A node is unlinked only once it is settled, so a hazard is good if afterwards a claim is
 * seen to name its node.
 *
 * <p>An offer takes effect when it links. The count that it read cannot have fallen since, so the size stays within the
 * capacity; and if it refuses, the queue was full when it read the count. A removal takes effect at the mark; a poll had
 * seen every earlier node marked, and marks stay. "Empty" and "absent" take effect on reading the last node's link, a peek or
 * a find on reading its node's, and the size on reading the last link between two reads of one count.
 *
 * <p>No step waits. A caller that stops midway may leave a claim, which the next caller finishes. If it dies after a claim, the
 * element is removed and nobody receives it.
 */
final class LinkedFifo implements NodeChain.Owner {
    private static final int VICTIM_HAZARD = 2;

    private final Memory memory;
    private final WaitingProcesses putters;
    private final NodeChain nodes;
    private final long orderBase;
    private final long sentinel;
    private final long removals;
    private final long checkpoint;

    /** Touches no memory. The chain's words are at {@code root}, and the orders of its nodes count up from {@code orderBase}. */
    LinkedFifo(Memory memory, long root, long orderBase, WaitingProcesses putters) {
        this.memory = memory;
        this.putters = putters;
        this.orderBase = orderBase;
        this.sentinel = root + QueueRoot.SENTINEL;
        this.removals = root + QueueRoot.REMOVALS;
        this.checkpoint = root + QueueRoot.CHECKPOINT;
        this.nodes = new NodeChain(memory, sentinel, root + QueueRoot.TAIL, orderBase, this);
    }

    @Override
    public int bytes(long node) {
        return Node.bytes(memory, node);
    }

    @Override
    public void settle(Guard guard) {
        settledCount(guard);
    }

    /** Never turns false again. */
    boolean wasEverUsed() {
        return nodes.wasEverUsed();
    }

    /** Lets go of a removed last node, which stays linked until another follows it. */
    void shrink(Guard guard, Evacuation evacuation) {
        if (wasEverUsed() && !nodes.dropRemovedIfAlone(guard)) {
            nodes.replaceRemovedLast(guard, evacuation);
        }
    }

    void relocate(Guard guard, Evacuation evacuation) {
        nodes.relocate(guard, evacuation);
        shrink(guard, evacuation);
    }

    byte @Nullable [] peek(Guard guard) {
        // Settling first means that a dead caller's claim does not take effect long after its death.
        settledCount(guard);
        long first = nodes.protectFirst(guard);
        return first == Node.END ? null : Node.element(memory, first);
    }

    long size(Guard guard) {
        while (true) {
            long removed = settledCount(guard);
            long appended = nodes.appendsUpTo(nodes.protectLast(guard));
            if (memory.getLongVolatile(removals) == QueueRoot.settled(removed)) {
                return appended - removed;
            }
        }
    }

    /** Returns a number that rises with every append and removal. While it is 0, reading it is one access. */
    long version(Guard guard) {
        return wasEverUsed() ? settledCount(guard) + nodes.appendsUpTo(nodes.protectLast(guard)) : 0;
    }

    boolean holdsAnchorOf(Scan scan) {
        long order = switchOrder(scan.anchorOrder());
        return scan.anchorOrder() > 0 && order > orderBase && order - orderBase < QueueRoot.RETURNED_ORDERS;
    }

    /** Takes a scan a bounded way further, and tells whether it has reached the end of this chain. */
    boolean step(Guard guard, Scan scan) {
        settledCount(guard);
        long anchor = protectAnchor(guard, scan);
        int hazard = NodeChain.FIRST_HAZARD ^ 1;
        for (int visits = 0; visits < Batches.MAX_ELEMENTS && !scan.isFinished(); visits++) {
            long node = nodes.protectLiveAfter(guard, anchor, hazard);
            if (node == Node.END) {
                return true;
            } else if (node == NodeChain.LOST) {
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
        nodes.trace(guard, reached);
    }

    /** As {@link io.pgas.internal.pool.Tracer#check}. */
    void check(Guard guard, ReachedBlocks reached) {
        long removed = settledCount(guard);
        long[] elements = {0};
        nodes.check(guard, node -> {
            reached.add(node, Node.bytes(memory, node));
            elements[0] += Node.isRemoved(Node.link(memory, node)) ? 0 : 1;
        });
        long recent = memory.getLongVolatile(checkpoint);
        Damage.require(
                elements[0] == nodes.appendsUpTo(nodes.protectLast(guard)) - removed
                        && recent >= 0
                        && recent <= removed,
                "its counts do not fit its elements");
    }

    /** Tells whether the size is above zero. A waiter would spin on elements that are counted and cannot be reached. */
    boolean hasElement(Guard guard) {
        long removed = settledCount(guard);
        long appended = nodes.appendsUpTo(nodes.protectLast(guard));
        if (nodes.protectFirst(guard) != Node.END) {
            return true;
        }
        Damage.require(appended <= removed || settledCount(guard) != removed, "a queue has lost elements");
        return false;
    }

    /** Appends, unless the chain holds {@code capacity} elements. */
    boolean append(Guard guard, byte[] element, long capacity) {
        if (capacity != Fifo.UNBOUNDED && isFull(guard, nodes.protectLast(guard), capacity)) {
            // A full queue says so even on a full heap, and copies nothing.
            return false;
        }
        long node = Node.create(memory, guard, element, 0);
        while (true) {
            long last = nodes.protectLast(guard);
            if (capacity != Fifo.UNBOUNDED && isFull(guard, last, capacity)) {
                guard.free(node);
                return false;
            }
            if (nodes.tryAppend(last, node)) {
                return true;
            }
        }
    }

    private boolean isFull(Guard guard, long last, long capacity) {
        return nodes.appendsUpTo(last) - settledCount(guard) >= capacity;
    }

    /** Turns a stored order into a scan's, in which the elements that were given back come first, or the reverse. */
    private static long switchOrder(long order) {
        return order ^ QueueRoot.RETURNED_ORDERS;
    }

    byte @Nullable [] removeFirst(Guard guard) {
        while (true) {
            long first = nodes.protectFirst(guard);
            if (first == Node.END) {
                // An empty chain at rest has nothing before its tail. A taker must not wait for elements that are cut
                // off.
                if (nodes.isShort() || !hasElement(guard)) {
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

    /** Removes a protected node that followed {@code before}, unless another caller has removed or moved it. */
    private boolean remove(Guard guard, long before, long node) {
        while (true) {
            long count = settledCount(guard);
            if (!nodes.fix(node)) {
                return false;
            }
            long recent = memory.getLongVolatile(checkpoint);
            long claim = QueueRoot.claim(node, count);
            if (count - recent >= QueueRoot.CHECKPOINT_SPAN) {
                memory.compareAndSetLong(checkpoint, recent, count);
            } else if (memory.compareAndSetLong(removals, QueueRoot.settled(count), claim)) {
                long link = settle(claim, count);
                putters.signal();
                nodes.unlink(guard, before, node, link);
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

    /** Protects the node at which a scan resumes, which may have been freed or moved since the last step. */
    private long protectAnchor(Guard guard, Scan scan) {
        if (holdsAnchorOf(scan) && nodes.probe(guard, scan.anchor(), switchOrder(scan.anchorOrder()))) {
            return scan.anchor();
        }
        scan.restart();
        return sentinel;
    }
}

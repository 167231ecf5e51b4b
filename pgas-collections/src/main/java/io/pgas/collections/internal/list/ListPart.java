package io.pgas.collections.internal.list;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import java.util.ArrayList;
import java.util.List;

/**
 * The steps that {@link LinkedChain} takes on one rank's share of a list. Each touches that heap alone, checks the pointers
 * that it follows, and holds nothing afterwards; so it is as safe an hour late as at once.
 */
public final class ListPart {
    /** What {@link #append} returns for a node that has been freed. */
    static final long GONE = 0;

    /** A value of the tail, and an order that is higher than that node's. */
    record Tip(long node, long order) {}

    /** The nodes in a range of slots, linked or not, and the slot after that range, or 0 at the end. */
    record Census(List<Place> nodes, int next) {}

    /** The order of a node that was never linked and that a sweep is about to free. */
    private static final long CONDEMNED = -1;

    private final Pool pool;
    private final Memory memory;
    private final int rank;
    private final SlotTable slots;

    /** Touches no memory. */
    public ListPart(Pool pool, int rank) {
        this.pool = pool;
        this.memory = pool.memory();
        this.rank = rank;
        this.slots = new SlotTable(memory, pool.root(), rank);
    }

    /** Makes a node that nothing links to, and returns its pointer. */
    long create(byte[] element, long order) {
        try (Guard guard = pool.enter()) {
            return assign(guard, Node.create(memory, guard, element, order));
        }
    }

    /** Makes a node that nothing links to and that is already removed, so that linking it changes no contents. */
    long createRemoved(long order) {
        try (Guard guard = pool.enter()) {
            long address = Node.create(memory, guard, new byte[0], order);
            Node.mark(memory, address);
            return assign(guard, address);
        }
    }

    /** Changes the order of a node that is not yet linked. Returns false if a sweep has taken the node. */
    boolean reorder(long node, long order) {
        try (Guard guard = pool.enter()) {
            for (long address; (address = slots.protect(guard, node)) != 0; ) {
                long old = Node.order(memory, address);
                if (old == CONDEMNED || !Node.swapOrder(memory, address, old, order)) {
                    return false;
                }
                if (!ListRoot.isForwarded(Node.link(memory, address))) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Links {@code node} behind {@code last} if that has no successor. Returns its successor now, or {@link #GONE}. */
    long append(long last, long node) {
        try (Guard guard = pool.enter()) {
            for (long address; (address = protect(guard, last)) != 0; ) {
                long link = Node.link(memory, address);
                if (ListRoot.isForwarded(link)) {
                    continue;
                }
                if (Node.successor(link) != Node.END) {
                    return Node.successor(link);
                }
                if (Node.swapLink(memory, address, link, node | link)) {
                    return node;
                }
            }
            return GONE;
        }
    }

    /** On the home rank: moves the tail to {@code to} if it is at {@code from}, and then reads it. */
    Tip advanceTail(long from, long to) {
        try (Guard _ = pool.enter()) {
            long found = memory.compareAndExchangeLong(pool.root() + ListRoot.TAIL, from, to);
            // The tail's own order was drawn before it was linked, so one drawn now is higher.
            return new Tip(found == from ? to : found, memory.getAndAddLong(pool.root() + ListRoot.LAST_ORDER, 1) + 1);
        }
    }

    /** Swaps {@code node} for {@code successor} in the link of {@code before}, if that is not removed. */
    boolean bypass(long before, long node, long successor) {
        try (Guard guard = pool.enter()) {
            for (long address; (address = protect(guard, before)) != 0; ) {
                long found = memory.compareAndExchangeLong(address, node, successor);
                if (!ListRoot.isForwarded(found)) {
                    return found == node;
                }
            }
            return false;
        }
    }

    /** Frees a node that has been unlinked, or was never linked. */
    void free(long node) {
        try (Guard guard = pool.enter()) {
            slots.release(guard, node);
        }
    }

    /** Walks from the scan's next node for as long as the nodes are on this rank and not removed. */
    void walk(Scan scan) {
        try (Guard guard = pool.enter()) {
            // The first visit is free: it may be to the anchor, and a full page must still fit in one trip.
            int visits = 0;
            while (visitNext(guard, scan) && visits++ < Batches.MAX_ELEMENTS) {
                if (scan.isFinished() || NodePointer.rank(scan.next()) != rank) {
                    return;
                }
            }
        }
    }

    /** Lists the nodes in a bounded number of slots. */
    Census census(int firstSlot) {
        try (Guard guard = pool.enter()) {
            List<Place> nodes = new ArrayList<>();
            int used = slots.used();
            int slot = firstSlot;
            for (; slot < used && slot - firstSlot < Batches.MAX_ELEMENTS; slot++) {
                long node = slots.pointerAt(slot);
                long address = slots.protect(guard, node);
                if (address != 0) {
                    nodes.add(new Place(node, Node.order(memory, address)));
                }
            }
            return new Census(nodes, slot < used ? slot : 0);
        }
    }

    /** Frees a node that a {@link ListSweep} has proved unlinked, unless it has gone or been given another order. */
    boolean discard(Place place) {
        try (Guard guard = pool.enter()) {
            for (long address; (address = slots.protect(guard, place.node())) != 0; ) {
                // A node that has been linked keeps its order, which a slow walk may still read.
                boolean lost = Node.successor(Node.link(memory, address)) == Node.END
                        ? Node.swapOrder(memory, address, place.order(), CONDEMNED)
                                || Node.order(memory, address) == CONDEMNED
                        : Node.order(memory, address) == place.order();
                if (!ListRoot.isForwarded(Node.link(memory, address))) {
                    if (lost) {
                        slots.release(guard, place.node());
                    }
                    return lost;
                }
            }
            return false;
        }
    }

    /** Puts a node into the first unused slot, under that generation. Nobody else may be using the pool. */
    void loadNode(int generation, long link, long order, byte[] element) {
        try (Guard guard = pool.enter()) {
            long address = Node.create(memory, guard, element, order);
            Node.swapLink(memory, address, Node.END, link);
            slots.loadInUse(guard, generation, address);
        }
    }

    /** Likewise leaves the first unused slot free, as {@link ListContents#freeSlot} describes. */
    void loadFreeSlot(int nextGeneration) {
        try (Guard guard = pool.enter()) {
            slots.loadFree(guard, nextGeneration);
        }
    }

    /** Likewise sets the words of an empty root. */
    void loadRoot(long first, long tail, long lastOrder) {
        try (Guard _ = pool.enter()) {
            Node.swapLink(memory, pool.root() + ListRoot.SENTINEL, Node.END, first);
            memory.putLongVolatile(pool.root() + ListRoot.TAIL, tail);
            memory.putLongVolatile(pool.root() + ListRoot.LAST_ORDER, lastOrder);
        }
    }

    private long assign(Guard guard, long address) {
        try {
            return slots.assign(guard, address);
        } catch (OutOfGlobalMemoryException full) {
            guard.free(address);
            throw full;
        }
    }

    /** Returns true if the scan has moved on to the successor of a node that is in place, or must try again. */
    private boolean visitNext(Guard guard, Scan scan) {
        long node = scan.next();
        long address;
        long link;
        do {
            address = protect(guard, node);
            if (address == 0) {
                scan.retreat();
                return false;
            }
            link = Node.link(memory, address);
        } while (node != Scan.HEAD && ListRoot.isForwarded(link));
        Damage.require(node != Scan.HEAD || !Node.isRemoved(link), "a list's sentinel is marked as removed");
        Damage.require(
                node == Scan.HEAD || node == scan.anchor() || Node.order(memory, address) > scan.anchorOrder(),
                "a list's link leads backwards");
        if (node != Scan.HEAD && !Node.isRemoved(link) && scan.visit(memory, address, node)) {
            if (!Node.swapLink(memory, address, link, link | Node.REMOVED)) {
                // The scan has not moved, so it looks at this node again.
                return true;
            }
            scan.countRemoval();
            if (link == Node.END) {
                memory.putLongRelease(pool.root() + ListRoot.REMOVED_LAST, node);
            }
            link |= Node.REMOVED;
        }
        if (Node.successor(link) == Node.END) {
            scan.end();
        } else if (Node.successor(link) == node) {
            throw Damage.found("a list's link leads to its own node");
        } else if (!Node.isRemoved(link)) {
            scan.goTo(link);
            return true;
        } else if (node == scan.anchor()) {
            scan.restart();
        } else {
            scan.stopAtRemoved(node, Node.successor(link));
        }
        return false;
    }

    private long protect(Guard guard, long node) {
        return node == Scan.HEAD ? pool.root() + ListRoot.SENTINEL : slots.protect(guard, node);
    }
}

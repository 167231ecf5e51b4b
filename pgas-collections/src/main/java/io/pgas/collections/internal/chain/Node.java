package io.pgas.collections.internal.chain;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.ReplyLimit;

/**
 * The stored form of an element of a queue or a list.
 *
 * <pre>
 *  0  link     the successor, or 0 in the last node; the low bit is set, for good, when this element is removed
 *  8  order    rises along the chain; fixed once the node is linked
 * 16  length
 * 24  the encoded element
 * </pre>
 *
 * A {@link NodeChain} keeps more flags in a link. A chain begins with a sentinel that has a link and an order of 0, and is never removed.
 */
public final class Node {
    /** The link of a last node that is not removed. */
    public static final long END = 0;

    public static final long REMOVED = 1;

    private static final int ORDER = 8;
    private static final int LENGTH = 16;
    private static final int ELEMENT = 24;
    private static final int COPY_BYTES = 16 << 10;

    private Node() {}

    /** Returns the address of a new node that nobody else knows. It may drop the hazards. */
    public static long create(Memory memory, Guard guard, byte[] element, long order) {
        long node = allocate(guard, ELEMENT + element.length);
        memory.putLongPlain(node + ORDER, order);
        memory.putLongPlain(node + LENGTH, element.length);
        memory.write(node + ELEMENT, element, 0, element.length);
        // Last, so that whoever probes the block never finds the old order without the old mark.
        memory.putLongRelease(node, END);
        return node;
    }

    /** Returns a new node without an element, for a removed one's place, or 0 if there is no room. */
    public static long createStub(Memory memory, Evacuation evacuation, long removed, long link, long order) {
        // Only what gives a page back is worth exceeding the limit for.
        long node = bytes(memory, removed) > Memory.PAGE_BYTES || evacuation.contains(removed)
                ? evacuation.allocate(ELEMENT)
                : evacuation.allocateWithinLimit(ELEMENT);
        if (node != 0) {
            memory.putLongVolatile(node, link);
            // A release, so that whoever probes the block never finds this order without the mark.
            setOrder(memory, node, order);
            memory.putLongPlain(node + LENGTH, 0);
        }
        return node;
    }

    /** Copies between blocks, with bounded memory. */
    public static void copy(Memory memory, long from, long to, int bytes) {
        byte[] piece = new byte[Math.min(bytes, COPY_BYTES)];
        for (int done = 0; done < bytes; done += piece.length) {
            int length = Math.min(piece.length, bytes - done);
            memory.read(from + done, piece, 0, length);
            memory.write(to + done, piece, 0, length);
        }
    }

    /** Returns a new node with the same element, or 0 if there is no room. */
    public static long createCopy(Memory memory, Evacuation evacuation, long node, long link, long order) {
        int bytes = bytes(memory, node);
        long copy = evacuation.allocate(bytes);
        if (copy != 0) {
            memory.putLongPlain(copy, link);
            memory.putLongPlain(copy + ORDER, order);
            copy(memory, node + LENGTH, copy + LENGTH, bytes - LENGTH);
        }
        return copy;
    }

    public static boolean isEmpty(Memory memory, long node) {
        return length(memory, node) == 0;
    }

    /** Allocates a block for an operation that protects nothing yet. */
    public static long allocate(Guard guard, int bytes) {
        try {
            return guard.allocate(bytes);
        } catch (OutOfGlobalMemoryException full) {
            // A hazard that the guard's last operation left may hold back the very node that it removed.
            guard.clearHazards();
            return guard.allocate(bytes);
        }
    }

    public static long link(Memory memory, long node) {
        return memory.getLongVolatile(node);
    }

    public static boolean swapLink(Memory memory, long node, long expected, long link) {
        return memory.compareAndSetLong(node, expected, link);
    }

    /** Marks the element as removed, and returns the link as it was. */
    public static long mark(Memory memory, long node) {
        return memory.getAndBitwiseOrLong(node, REMOVED);
    }

    public static boolean isRemoved(long link) {
        return (link & REMOVED) != 0;
    }

    public static long successor(long link) {
        return link & ~REMOVED;
    }

    public static long order(Memory memory, long node) {
        return memory.getLongVolatile(node + ORDER);
    }

    /** Changes the order of a node that is not yet linked. */
    public static void setOrder(Memory memory, long node, long order) {
        memory.putLongRelease(node + ORDER, order);
    }

    /** Does the same, unless the order is no longer {@code expected}. */
    public static boolean swapOrder(Memory memory, long node, long expected, long order) {
        return memory.compareAndSetLong(node + ORDER, expected, order);
    }

    public static byte[] element(Memory memory, long node) {
        int length = length(memory, node);
        ReplyLimit.check(length);
        byte[] element = new byte[length];
        memory.read(node + ELEMENT, element, 0, element.length);
        return element;
    }

    /** Returns the size for which a node was allocated. */
    public static int bytes(Memory memory, long node) {
        return ELEMENT + length(memory, node);
    }

    private static int length(Memory memory, long node) {
        return Pool.storedLength(memory.getLongPlain(node + LENGTH));
    }

    static boolean holds(Memory memory, long node, byte[] element) {
        return memory.getLongPlain(node + LENGTH) == element.length
                && memory.matches(node + ELEMENT, element, 0, element.length);
    }
}

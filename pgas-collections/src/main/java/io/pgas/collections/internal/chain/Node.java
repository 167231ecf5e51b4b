package io.pgas.collections.internal.chain;

import io.pgas.internal.memory.Memory;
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
 * A chain begins with a sentinel that has a link and an order of 0, and is never removed.
 */
public final class Node {
    /** The link of a last node that is not removed. */
    public static final long END = 0;

    public static final long REMOVED = 1;

    private static final int ORDER = 8;
    private static final int LENGTH = 16;
    private static final int ELEMENT = 24;

    private Node() {}

    /** Returns the address of a new node that nobody else knows. */
    public static long create(Memory memory, Guard guard, byte[] element, long order) {
        long node = guard.allocate(ELEMENT + element.length);
        memory.putLongPlain(node + ORDER, order);
        memory.putLongPlain(node + LENGTH, element.length);
        memory.write(node + ELEMENT, element, 0, element.length);
        // Last, so that whoever probes the block never finds the old order without the old mark.
        memory.putLongRelease(node, END);
        return node;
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

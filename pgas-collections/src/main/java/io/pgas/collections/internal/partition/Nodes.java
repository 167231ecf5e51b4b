package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * The stored form of an entry. Only its link changes once it has been published.
 *
 * <pre>
 *  0  link to the successor: see {@link Links}
 *  8  hash of the key
 * 16  key length:32 | value length:32
 * 24  the key, padded to 8 bytes, then the value
 * </pre>
 */
final class Nodes {
    private static final int HASH = 8;
    private static final int LENGTHS = 16;
    private static final int KEY = 24;

    private Nodes() {}

    /** Returns a node whose link and value are still to be written. */
    static long create(Memory memory, Guard guard, long hash, byte[] key, int valueLength) {
        long node = guard.allocate(valueOffset(key.length) + valueLength);
        memory.putLongPlain(node + HASH, hash);
        memory.putLongPlain(node + LENGTHS, (long) key.length << Integer.SIZE | valueLength);
        memory.write(node + KEY, key, 0, key.length);
        return node;
    }

    static long hash(Memory memory, long node) {
        return memory.getLongPlain(node + HASH);
    }

    static long lengths(Memory memory, long node) {
        return memory.getLongPlain(node + LENGTHS);
    }

    static int keyLength(long lengths) {
        return (int) (lengths >>> Integer.SIZE);
    }

    static int valueLength(long lengths) {
        return (int) lengths;
    }

    static int bytes(long lengths) {
        return valueOffset(keyLength(lengths)) + valueLength(lengths);
    }

    /** Does the same as {@link #bytes} for lengths that may be damaged. */
    static long checkedBytes(long lengths) {
        return valueOffset(Pool.storedLength(keyLength(lengths))) + (long) Pool.storedLength(valueLength(lengths));
    }

    static long keyAddress(long node) {
        return node + KEY;
    }

    static long valueAddress(long node, int keyLength) {
        return node + valueOffset(keyLength);
    }

    private static int valueOffset(int keyLength) {
        return KEY + ((keyLength + Long.BYTES - 1) & -Long.BYTES);
    }
}

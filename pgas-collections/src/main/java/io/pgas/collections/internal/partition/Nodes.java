package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;

/**
 * The stored form of an entry. Only its link and its timed words change once it has been published.
 *
 * <pre>
 *  0  link to the successor: see {@link Links}
 *  8  header: top of the key's hash:32 | value length:20 | key length:10 | timed:1 | long:1
 * 16  if long, because a length does not fit the header: key length:32 | value length:32
 *     if timed, because it has a lifetime or the map a policy: the two {@link TimedWords}
 *     the key, padded to 8 bytes, then the value
 * </pre>
 */
final class Nodes {
    static final int HEADER = 8;
    static final int OPTIONAL_WORDS = 16;
    static final long TIMED = 2;
    static final int TIMED_BYTES = 2 * Long.BYTES;

    private static final long LONG = 1;
    private static final int KEY_SHIFT = 2;
    private static final int KEY_BITS = 10;
    private static final int VALUE_SHIFT = KEY_SHIFT + KEY_BITS;
    private static final int VALUE_BITS = Integer.SIZE - VALUE_SHIFT;

    private Nodes() {}

    /** Returns the part of a key's hash that orders the list, given that hash or a node's header. */
    static long hash(long word) {
        return word & (-1L << Integer.SIZE);
    }

    static long header(long hash, int keyLength, int valueLength) {
        boolean fits = keyLength >>> KEY_BITS == 0 && valueLength >>> VALUE_BITS == 0;
        return hash | (fits ? (long) valueLength << VALUE_SHIFT | (long) keyLength << KEY_SHIFT : LONG);
    }

    /** Returns a node whose link, timed words and value are still to be written. */
    static long create(Memory memory, Guard guard, long header, byte[] key, int valueLength) {
        long node = guard.allocate(valueOffset(header, key.length) + valueLength);
        memory.putLongPlain(node + HEADER, header);
        if (isLong(header)) {
            memory.putLongPlain(node + OPTIONAL_WORDS, (long) key.length << Integer.SIZE | valueLength);
        }
        memory.write(node + keyOffset(header), key, 0, key.length);
        return node;
    }

    static boolean isTimed(long header) {
        return (header & TIMED) != 0;
    }

    /** Returns the address of the first of a timed node's two words. */
    static long timedWords(long node, long header) {
        return node + keyOffset(header) - TIMED_BYTES;
    }

    static boolean isLong(long header) {
        return (header & LONG) != 0;
    }

    static int shortKeyLength(long header) {
        return (int) header >>> KEY_SHIFT & ((1 << KEY_BITS) - 1);
    }

    static int shortValueLength(long header) {
        return (int) header >>> VALUE_SHIFT;
    }

    static int keyLength(Memory memory, long node, long header) {
        return isLong(header)
                ? Pool.storedLength(memory.getLongPlain(node + OPTIONAL_WORDS) >>> Integer.SIZE)
                : shortKeyLength(header);
    }

    static int valueLength(Memory memory, long node, long header) {
        return isLong(header)
                ? Pool.storedLength(memory.getLongPlain(node + OPTIONAL_WORDS) & 0xFFFF_FFFFL)
                : shortValueLength(header);
    }

    /** Each of the two flags has the value of the number of words that it adds. */
    static int keyOffset(long header) {
        return OPTIONAL_WORDS + (int) (header & (LONG | TIMED)) * Long.BYTES;
    }

    static int valueOffset(long header, int keyLength) {
        return keyOffset(header) + ((keyLength + Long.BYTES - 1) & -Long.BYTES);
    }
}

package io.pgas.internal.collective;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.Reduction;
import java.util.Arrays;

/**
 * What a rank thinks a collective is, as the bits of a long. All must agree.
 *
 * <pre>
 * bits:  48 to 52 kind    45 to 47 type of element    42 to 44 reduction    32 to 41 root or rank    0 to 31 length or window
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // Reduction keeps its order.
final class Signature {
    private static final int KIND_SHIFT = 48;
    private static final int TYPE_SHIFT = 45;
    private static final int REDUCTION_SHIFT = 42;
    private static final int ROOT_SHIFT = 32;
    private static final long COUNT_BITS = (1L << ROOT_SHIFT) - 1;
    private static final Class<?>[] TYPES = {byte.class, int.class, long.class, double.class, float.class};

    /**
     * The collectives, by their numbers on the wire. The last two outrank the rest, so that everybody hears of them. A description
     * is formatted with the root, the reduction, the type and the count.
     */
    enum Kind {
        BARRIER(1, "barrier()"),
        BROADCAST_POINTER(2, "broadcast(root %1$s)"),
        ALL_GATHER_POINTERS(3, "allGather()"),
        BROADCAST(4, "broadcast(root %1$s, %3$s[%4$s])"),
        ALL_GATHER(5, "allGather(%3$s[%4$s])"),
        ALL_REDUCE(6, "allReduce(%2$s, %3$s[%4$s])"),
        ALL_TO_ALL_ARRAYS(7, "allToAll(%3$s[][])"),
        CREATE_WINDOW(8, "createWindow()"),
        FENCE(9, "fence() on window %4$s"),
        CLOSE_WINDOW(10, "close() on window %4$s"),
        ALL_TO_ALL(11, "allToAll(%3$s[%4$s])"),
        GATHER(12, "gather(root %1$s, %3$s[%4$s])"),
        REDUCE(13, "reduce(root %1$s, %2$s, %3$s[%4$s])"),
        SCAN(14, "scan(%2$s, %3$s[%4$s])"),
        EXCLUSIVE_SCAN(15, "exclusiveScan(%2$s, %3$s[%4$s])"),
        ALL_REDUCE_WITH_LOCATION(16, "allReduceWithLocation(%2$s, %3$s[%4$s])"),
        SPLIT(17, "split()"),
        OUT_OF_MEMORY(30, "a collective that it had no room for"),
        BAD_ARGUMENT(31, "a collective that it could not start");

        private final long code;
        private final String description;

        Kind(long code, String description) {
            this.code = code;
            this.description = description;
        }
    }

    private Signature() {}

    static long of(Kind kind, int root) {
        return kind.code << KIND_SHIFT | (long) root << ROOT_SHIFT;
    }

    static long of(Kind kind, int root, Class<?> type, long count) {
        int index = 0;
        while (TYPES[index] != type) {
            index++;
        }
        return of(kind, root) | (long) index << TYPE_SHIFT | count;
    }

    static long of(Kind kind, int root, Reduction reduction, Class<?> type, long count) {
        return of(kind, root, type, count) | (long) reduction.ordinal() << REDUCTION_SHIFT;
    }

    static long ofWindow(Kind kind, long window) {
        return of(kind, 0) | (window & COUNT_BITS);
    }

    /** Returns what {@code rank} throws on finding that {@code otherRank} had another signature. */
    static PgasException disagreement(int rank, long own, int otherRank, long other) {
        String cause =
                describe(own) + " failed on every rank because rank " + field(other, ROOT_SHIFT, REDUCTION_SHIFT);
        if (other >>> KIND_SHIFT == Kind.OUT_OF_MEMORY.code) {
            return new OutOfGlobalMemoryException(cause + " has no room; its exception says more");
        }
        if (other >>> KIND_SHIFT == Kind.BAD_ARGUMENT.code) {
            return new PgasException(cause + " passed a bad argument; its exception says which");
        }
        return new PgasException("rank " + rank + " called " + describe(own) + " while rank " + otherRank + " called "
                + describe(other) + "; every rank must make the same collective calls in the same order");
    }

    private static String describe(long signature) {
        return Arrays.stream(Kind.values())
                .filter(kind -> kind.code == signature >>> KIND_SHIFT)
                .map(kind -> kind.description.formatted(
                        field(signature, ROOT_SHIFT, REDUCTION_SHIFT),
                        Reduction.values()[field(signature, REDUCTION_SHIFT, TYPE_SHIFT)],
                        TYPES[field(signature, TYPE_SHIFT, KIND_SHIFT) % TYPES.length],
                        signature & COUNT_BITS))
                .findFirst()
                .orElse("a collective that this release lacks");
    }

    private static int field(long signature, int from, int to) {
        return (int) (signature >>> from) & ((1 << (to - from)) - 1);
    }
}

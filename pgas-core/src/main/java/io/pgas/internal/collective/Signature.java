package io.pgas.internal.collective;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.Span;
import java.util.List;

/**
 * What a rank thinks a collective is. All must agree.
 *
 * <pre>
 * bits:  48 to 51 kind    46 and 47 type of element    36 to 45 root, reduction or rank    0 to 35 length or window
 * </pre>
 */
record Signature(Kind kind, int type, int choice, long count) {
    private static final int KIND_SHIFT = 48;
    private static final int TYPE_SHIFT = 46;
    private static final int CHOICE_SHIFT = 36;
    private static final long COUNT_BITS = (1L << CHOICE_SHIFT) - 1;
    private static final List<Class<?>> TYPES = List.of(byte.class, int.class, long.class, double.class, float.class);

    /** The collectives, by their numbers on the wire. The last two outrank the rest, so that everybody hears of them. */
    enum Kind {
        BARRIER(1),
        BROADCAST_POINTER(2),
        ALL_GATHER_POINTERS(3),
        BROADCAST(4),
        ALL_GATHER(5),
        ALL_REDUCE(6),
        ALL_TO_ALL(7),
        CREATE_WINDOW(8),
        FENCE(9),
        CLOSE_WINDOW(10),
        OUT_OF_MEMORY(14),
        BAD_ARGUMENT(15);

        private final long code;

        Kind(long code) {
            this.code = code;
        }
    }

    static Signature of(Kind kind, int choice) {
        return new Signature(kind, 0, choice, 0);
    }

    static Signature of(Kind kind, int choice, Span data) {
        return new Signature(kind, TYPES.indexOf(data.element().carrier()), choice, data.length());
    }

    static Signature ofElements(Kind kind, Class<?> type) {
        return new Signature(kind, TYPES.indexOf(type), 0, 0);
    }

    static Signature ofWindow(Kind kind, long window) {
        return new Signature(kind, 0, 0, window & COUNT_BITS);
    }

    long bits() {
        return kind.code << KIND_SHIFT | (long) type << TYPE_SHIFT | (long) choice << CHOICE_SHIFT | count;
    }

    /** Returns what {@code rank}, whose signature this is, throws on finding that {@code otherRank}'s was {@code otherBits}. */
    PgasException disagreement(int rank, int otherRank, long otherBits) {
        for (Kind otherKind : Kind.values()) {
            if (otherKind.code == otherBits >>> KIND_SHIFT) {
                int otherType = (int) (otherBits >>> TYPE_SHIFT) & (TYPES.size() - 1);
                int otherChoice = (int) (otherBits >>> CHOICE_SHIFT) & ((1 << (TYPE_SHIFT - CHOICE_SHIFT)) - 1);
                return disagreement(
                        rank, otherRank, new Signature(otherKind, otherType, otherChoice, otherBits & COUNT_BITS));
            }
        }
        return mismatch(rank, otherRank, "a collective that this release lacks");
    }

    private PgasException disagreement(int rank, int otherRank, Signature other) {
        String cause = describe() + " failed on every rank because rank " + other.choice;
        return switch (other.kind) {
            case OUT_OF_MEMORY -> new OutOfGlobalMemoryException(cause + " has no room; its exception says more");
            case BAD_ARGUMENT -> new PgasException(cause + " passed a bad argument; its exception says which");
            default -> mismatch(rank, otherRank, other.describe());
        };
    }

    private PgasException mismatch(int rank, int otherRank, String other) {
        return new PgasException("rank " + rank + " called " + describe() + " while rank " + otherRank + " called "
                + other + "; every rank must make the same collective calls in the same order");
    }

    @SuppressWarnings("EnumOrdinal") // Reduction keeps its order.
    private String describe() {
        String data = TYPES.get(type) + "[" + count + "]";
        return switch (kind) {
            case BARRIER -> "barrier()";
            case BROADCAST_POINTER -> "broadcast(root " + choice + ")";
            case ALL_GATHER_POINTERS -> "allGather()";
            case BROADCAST -> "broadcast(root " + choice + ", " + data + ")";
            case ALL_GATHER -> "allGather(" + data + ")";
            case ALL_REDUCE ->
                "allReduce(" + Reduction.values()[choice % Reduction.values().length] + ", " + data + ")";
            case ALL_TO_ALL -> "allToAll(" + TYPES.get(type) + "[][])";
            case CREATE_WINDOW -> "createWindow()";
            case FENCE -> "fence() on window " + count;
            case CLOSE_WINDOW -> "close() on window " + count;
            case OUT_OF_MEMORY, BAD_ARGUMENT -> "a collective that it could not start";
        };
    }
}

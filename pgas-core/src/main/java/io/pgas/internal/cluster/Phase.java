package io.pgas.internal.cluster;

/** Where a rank is in its life. It only moves down this list. The codes are stored and sent. */
public enum Phase {
    /** Not seen yet. */
    ABSENT(0),
    /** Holds its place but cannot be reached yet. */
    STARTING(1),
    RUNNING(2),
    /** Has closed, but still takes part in closing a window. */
    CLOSING(7),
    /** Has closed, and still serves. */
    DEPARTED(3),
    /** Has closed, and so has every rank under it in the departure tree. */
    SUBTREE_DEPARTED(4),
    /** Knows that every rank has closed, and may be gone. */
    FINISHED(5),
    /** Died, or fell silent for good. */
    LOST(6);

    private final int code;

    Phase(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public static Phase of(int code) {
        return switch (code) {
            case 0 -> ABSENT;
            case 1 -> STARTING;
            case 2 -> RUNNING;
            case 3 -> DEPARTED;
            case 4 -> SUBTREE_DEPARTED;
            case 5 -> FINISHED;
            case 6 -> LOST;
            case 7 -> CLOSING;
            default -> throw new IllegalArgumentException("unknown phase " + code);
        };
    }

    public boolean hasReached(Phase other) {
        return compareTo(other) >= 0;
    }
}

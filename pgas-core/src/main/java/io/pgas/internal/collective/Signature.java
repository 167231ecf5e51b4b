package io.pgas.internal.collective;

/**
 * What a rank thinks a collective is. All must agree.
 *
 * @param argument whatever else must be the same everywhere, such as the root, in 48 bits
 */
record Signature(Kind kind, long argument) {
    private static final int KIND_SHIFT = 48;

    /** The collectives, by their numbers on the wire. */
    enum Kind {
        BARRIER(1, "barrier()"),
        BROADCAST(2, "broadcast(root %d)"),
        ALL_GATHER(3, "allGather()");

        private final long code;
        private final String form;

        Kind(long code, String form) {
            this.code = code;
            this.form = form;
        }
    }

    long bits() {
        return kind.code << KIND_SHIFT | argument;
    }

    static String describe(long bits) {
        for (Kind kind : Kind.values()) {
            if (kind.code == bits >>> KIND_SHIFT) {
                return kind.form.formatted(bits & ((1L << KIND_SHIFT) - 1));
            }
        }
        return "a collective that this release lacks";
    }
}

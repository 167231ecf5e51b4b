package io.pgas.cli.internal.linktest;

/** A round-robin schedule: every two ranks meet once, and no rank has two partners in a round. */
record Tournament(int size) {
    int rounds() {
        return size % 2 == 0 ? size - 1 : size;
    }

    /** Returns the partner of {@code rank}, or the rank itself in the round that it sits out. */
    int partner(int rank, int round) {
        // An odd number of ranks pair off by their sum. With an even number, the last plays whoever that leaves out.
        int circle = rounds();
        if (rank == circle) {
            return round;
        }
        int partner = Math.floorMod(2 * round - rank, circle);
        return partner == rank && circle < size ? circle : partner;
    }
}

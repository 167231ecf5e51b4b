package io.pgas.internal.collective;

/** What a collective of short data sends in each round of a {@link Dissemination}, and does with what it gets. */
interface Exchange {
    /** Returns a bound on {@link #words}. */
    int mostWords();

    /** Returns the length of a round's payload, which is the same for every member. */
    int words(int distance);

    /** Writes the payload for the member {@code distance} after this one. */
    void pack(int distance, long[] message, int start);

    /** Takes the payload from the member {@code distance} before this one. */
    void unpack(int distance, long[] message, int start);
}

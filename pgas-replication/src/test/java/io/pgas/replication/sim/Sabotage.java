package io.pgas.replication.sim;

/** Faults that the simulation must catch. */
enum Sabotage {
    NONE,
    /** A holder acknowledges what a kill can still take from it. */
    EARLY_ACKNOWLEDGEMENT,
    /** A mapped reader never finds that a lease has ended. */
    READ_WITHOUT_LEASE,
    /** A mapped reader ignores the entries that a backup has yet to apply. */
    READ_PAST_PENDING,
    /** A holder's clock stands still while it is stopped, so that it reads on a lease that has ended. */
    CLOCK_STOPS,
    /** A call that is slow is sent again under a new number. */
    RETRY_WITHOUT_DEDUPLICATION
}

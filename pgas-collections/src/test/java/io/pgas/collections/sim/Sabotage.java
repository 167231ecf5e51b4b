package io.pgas.collections.sim;

/** The negative controls: mistakes made just around the production code, each with the promise that it breaks. */
enum Sabotage {
    NONE(""),

    /** A caller sends a request again, as a new one, when its reply is late. */
    RESEND_WITHOUT_DEDUPLICATION("once"),

    /** A caller is told that nothing was applied whenever the outcome is unknown. */
    DOUBT_CALLED_NOT_APPLIED("not applied"),

    /** A caller hands two requests over in the wrong order. */
    REQUESTS_SWAPPED("order"),

    /** A rank restarts as the incarnation that it was before, so nothing fences the old one off. */
    INCARNATION_REUSED(""),

    /** An endpoint's clock runs at half speed. */
    SLOW_CLOCK("deadline"),

    /** The network alters a byte of a payload. */
    CORRUPTION("intact"),

    /** A service now and then runs a request twice, where only the checks on the data can notice. */
    SERVED_TWICE(""),

    /** A rank's file lock is let go while it is paused, as one with a lease would be. */
    LOCK_DROPPED_IN_A_PAUSE("view"),

    /** A lock's holder times its lease from the arrival of the grant. */
    LEASE_TIMED_FROM_THE_REPLY("lock"),

    /** A lock's stamp is compared with the clock of another boot. */
    CLOCKS_TAKEN_FOR_ONE("lock"),

    /** A map's deadlines are compared with the clock of another boot. */
    BOOTS_TAKEN_FOR_ONE("expiry"),

    /** A reader of a change feed goes on one event too far. */
    EVENT_SKIPPED("feed"),

    /** A partition outlasts the healing. */
    NEVER_HEALED("progress");

    /** How the violation's message starts; empty if there are several ways. */
    final String promise;

    Sabotage(String promise) {
        this.promise = promise;
    }
}

package io.pgas.stress.soak.replicated;

/** What can strike a replicated service, all of which docs/replicated-services.md promises that it survives. */
enum Fault {
    /** A holder is killed and its files are deleted: its own, or all of its host's, whose clients then die too. */
    WIPE,
    KILL_HOLDER,
    KILL_CLIENT,
    /** SIGTERM, and a new start. */
    RESTART_HOLDER,
    STOP_HOLDER,
    STOP_CLIENT,
    PACKET_LOSS,
    /** A minority of the holders' hosts is cut off, with their clients. */
    PARTITION,
    /** Two hosts cannot reach each other, though both reach the rest. */
    CUT_LINK,
    /** A holder's host only sends, or only receives, to and from some or all of the others. */
    ONE_WAY_PARTITION
}

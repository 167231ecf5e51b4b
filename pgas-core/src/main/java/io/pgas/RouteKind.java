package io.pgas;

/**
 * How one rank reaches another's memory. Every operation means the same on each route. Later releases may add
 * constants.
 */
public enum RouteKind {
    /** The caller's own heap. */
    OWN,
    /** A peer's heap on this host, mapped into this process. Operations need no help from the peer. */
    MAPPED,
    /** Messages over Aeron, which the peer's progress thread applies. */
    AERON
}

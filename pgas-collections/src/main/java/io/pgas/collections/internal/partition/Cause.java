package io.pgas.collections.internal.partition;

/** Why a key's node is {@linkplain Partition#change superseded}. */
enum Cause {
    /** A caller has stored another value. */
    REPLACED,
    /** A caller has removed the key, or cleared the map. */
    REMOVED,
    /** Its deadline has passed. If there is a new node, a caller has stored it under what it saw as an absent key. */
    EXPIRED,
    /** It makes room under the map's bound. */
    EVICTED,
    /** The new node has the same value. It lies elsewhere, or has another deadline. */
    COPIED
}

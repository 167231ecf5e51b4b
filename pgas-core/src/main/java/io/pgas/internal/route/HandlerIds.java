package io.pgas.internal.route;

/** The numbers by which requests name their {@link Handler}. The protocol keeps those below 1 for its own messages. */
public final class HandlerIds {
    /** Words and transfers. */
    public static final int MEMORY = 1;

    /** The messages of collectives. */
    public static final int INBOXES = 2;

    /** The locks of windows. */
    public static final int LOCKS = 9;

    /** Requests that expire, and pings. */
    public static final int EXPIRY = 10;

    /** The guards of callers that do not map the heap. */
    public static final int HAZARDS = 11;

    /** Scattered elements of one segment. */
    public static final int INDEXED = 14;

    /** The snapshots of a replicated shard, which its primary serves itself. */
    public static final int SNAPSHOTS = 15;

    /** The first of those that other modules give out, each through a {@link HandlerProvider}. */
    public static final int FIRST_PROVIDED = 16;

    public static final int COUNT = 128;

    private HandlerIds() {}
}

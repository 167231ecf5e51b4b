package io.pgas.internal.pool;

/** How far a {@link Relocator} has walked a part of its structure. Other operations run between two steps, so it is only a hint. */
public final class Bookmark {
    /** An address or an index, as the walker likes. It starts as 0. */
    public long place;

    /** What the walker expects to find there. */
    public long order;

    public boolean isAtEnd;
}

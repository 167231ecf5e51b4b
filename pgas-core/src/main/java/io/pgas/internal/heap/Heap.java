package io.pgas.internal.heap;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.UUID;
import java.util.function.Function;

/** A rank's heap as this process sees it, whether it is the owner or has mapped it. */
public interface Heap {
    /** Returns the rank that owns this heap. */
    int rank();

    /** Returns what tells this heap from every other. */
    UUID uuid();

    /**
     * Returns a number that all who map the heap at one time share, and that is drawn anew each time a service's heap comes into
     * use. Mixing it into an identity keeps a restored copy from repeating one that the original has issued.
     */
    default long session() {
        return 0;
    }

    /** Names the owner's latest start, for {@link #descendsFrom}. */
    default long latestStart() {
        return 0;
    }

    /**
     * Tells whether this heap has gone through that start, or false if it is too long ago to tell.
     *
     * @throws IllegalStateException if it has not, because an older copy has taken the place of the heap that had
     */
    default boolean descendsFrom(long start) {
        return true;
    }

    Memory memory();

    EventCounts events();

    /**
     * Returns the addresses that belong to pools and the structures built from them. The first page is reserved and starts
     * as zero, so the pools can root themselves there; they reserve the rest as they need it.
     */
    Zone poolZone();

    /** Returns how many bytes of the heap are backed by memory. */
    long reservedBytes();

    /** Returns the most bytes that may be reserved. */
    long limit();

    /** Returns the same, or less if its file system has no room for that now. */
    default long capacity() {
        return limit();
    }

    /**
     * Returns this process's one object of {@code type} for this heap, creating it on first use. Racing callers may each
     * run {@code factory}; one result is kept.
     */
    <T> T attachment(Class<T> type, Function<Heap, T> factory);
}

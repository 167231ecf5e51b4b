package io.pgas.internal.heap;

import io.pgas.internal.memory.Memory;

/**
 * Counts, in a heap's header, the processes that have used it and gone without closing, and how many of them a repair has
 * followed. The counts outlast whoever noticed or began to repair. A death may be counted twice, and never not at all.
 */
public final class Deaths {
    private final Memory memory;
    private final AccessGuards guards;

    public Deaths(FormattedHeap heap) {
        this.memory = heap.memory();
        this.guards = heap.guards();
    }

    /** Looks for mappers that have died since anybody last looked. Costs a system call for each that lives. */
    public void look() {
        guards.countDeaths();
    }

    /** Counts what {@link #look} cannot see, such as the silence of a caller over the network. */
    public void suspect() {
        memory.getAndAddLong(HeapHeader.DEATHS, 1);
    }

    /** Returns the number of deaths so far, or 0 if a repair has followed them all. */
    public long unrepaired() {
        long deaths = memory.getLongVolatile(HeapHeader.DEATHS);
        return deaths == memory.getLongVolatile(HeapHeader.REPAIRED_DEATHS) ? 0 : deaths;
    }

    /** Notes a complete repair that began after {@link #unrepaired} had given {@code deaths}. A late note costs a repair. */
    public void setRepaired(long deaths) {
        memory.putLongVolatile(HeapHeader.REPAIRED_DEATHS, deaths);
    }
}

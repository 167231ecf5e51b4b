package io.pgas.collections.internal.names;

/** What one part of a structure needs done as time passes. It may keep its place on the Java heap, and must cope with losing that. */
@FunctionalInterface
public interface PeriodicWork {
    /**
     * What a step has done. Work is counted in visits to blocks.
     *
     * @param restMillis how long the next step can wait, or {@link Long#MAX_VALUE} until the part {@linkplain
     *     io.pgas.internal.pool.Pool#requestUpkeep asks}
     * @param wastedVisits how many of the visits only searched. A heap's parts share a small allowance of those.
     */
    record Step(long restMillis, int visits, int wastedVisits) {}

    /** Does at most a few thousand visits, and never blocks. One thread at a time calls it. */
    Step step();
}

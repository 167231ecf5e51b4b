package io.pgas.collections.sim;

import io.pgas.internal.route.Cluster;

/** Something for the simulated threads to do, which knows what may come of it. */
interface Workload {
    /** Learns of a new process, before its threads run. */
    default void onStart(Node node) {}

    /** Learns that a process is about to go, with its segments. */
    default void onStop(Node node) {}

    /** Runs one operation on a thread of {@code node}. It may throw RankUnavailableException, and may never return. */
    void operate(Node node);

    /** Compares what the callers were told with what is in the heaps, which {@code observer} has all mapped. */
    void audit(Cluster observer);
}

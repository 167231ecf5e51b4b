package io.pgas.collections.internal.work;

import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.route.Deadline;
import org.jspecify.annotations.Nullable;

/** One partition of a work queue. Each method is one trip to its rank, or none where that heap is mapped. */
public interface Jobs {
    /** The longest lease: 365 days. */
    long MAX_LEASE_MILLIS = 365L * 24 * 60 * 60 * 1000;

    /** For {@link #change}: ends the job. */
    long ACKNOWLEDGE = -1;

    /** For {@link #change}: ends the claim, and lets the job be claimed at once. */
    long RELEASE = 0;

    void submit(byte[] job);

    /** Does the same, but gives the trip up at a deadline. */
    default void submit(byte[] job, Deadline deadline) {
        submit(job);
    }

    /** Claims the oldest job that was never claimed, or one that is released or whose lease has ended. The two kinds alternate. */
    @Nullable
    Grant claim(long leaseMillis);

    /** Does the same, but gives the trip up at a deadline. A claim that is granted after that is undone. */
    default @Nullable Grant claim(long leaseMillis, Deadline deadline) {
        return claim(leaseMillis);
    }

    /**
     * Acknowledges, releases, or sets a new lease from now. Returns false if the claim has been acknowledged or released, or its
     * job has been claimed again.
     *
     * @param leaseMillis a lease, {@link #ACKNOWLEDGE} or {@link #RELEASE}
     */
    boolean change(Grant grant, long leaseMillis);

    /** Returns how many jobs are not yet acknowledged. */
    long size();

    /** Names, for waiting, the condition that a job can be claimed. Takes no trip. */
    Watch watch();
}

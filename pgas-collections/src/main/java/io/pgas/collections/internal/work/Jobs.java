package io.pgas.collections.internal.work;

import org.jspecify.annotations.Nullable;

/** One partition of a work queue. Each method is one trip to its rank, or none where that heap is mapped. */
public interface Jobs {
    /** The longest lease: 365 days. */
    long MAX_LEASE_MILLIS = 365L * 24 * 60 * 60 * 1000;

    /** For {@link #change}: ends the job. */
    long ACKNOWLEDGE = -1;

    /** For {@link #change}: ends the claim, and lets the job be claimed at once. */
    long RELEASE = 0;

    /**
     * What a waiter may sleep on.
     *
     * @param millis how long no job can be claimed unless the bell rings; 0 if one can be now
     */
    record Outlook(int bell, int ticket, long millis) {}

    void submit(byte[] job);

    /** Claims a job that is released or whose lease has ended, or else the oldest that was never claimed. */
    @Nullable
    Grant claim(long leaseMillis);

    /**
     * Acknowledges, releases, or sets a new lease from now. Returns false if the claim has been acknowledged or released, or its
     * job has been claimed again.
     *
     * @param leaseMillis a lease, {@link #ACKNOWLEDGE} or {@link #RELEASE}
     */
    boolean change(Grant grant, long leaseMillis);

    /** Returns how many jobs are not yet acknowledged. */
    long size();

    /** Arms the partition's bell and then looks for a job, without claiming it. */
    Outlook arm();
}

package io.pgas.replication.internal.protocol;

/** The protocol's times, in nanoseconds. Only the leases bear on correctness, and they only on that of reads. */
public final class Timing {
    /** How often {@link Holder#onTimer} is due. */
    public static final long TICK = 50_000_000;

    static final long HEARTBEAT = 200_000_000;

    /** A backup that has heard from its primary commits nothing as a later one for this long. */
    static final long PROMISE = 1_000_000_000;

    /** A holder that has been silent for this long is replaced, in the shards that cannot go on without it. */
    static final long SILENCE = PROMISE;

    /** After this long its other copies are made anew elsewhere too. A restart should be quicker. */
    static final long ABSENCE = 30_000_000_000L;

    /** A proposal that has had no effect is made again after this long. */
    static final long PROPOSAL = 250_000_000;

    /** A primary gives up handing over, or waiting for a joiner, after this long. */
    static final long TRANSITION = 2_000_000_000;

    static final long SESSION = 120_000_000_000L;

    /** The longest that a shard's calls are put off for one attempt at a snapshot. */
    static final long PAUSE = 1_000_000_000;

    /** A snapshot is dropped when its caller has been silent for this long. */
    static final long SNAPSHOT = 10_000_000_000L;

    private Timing() {}

    /** Shortens a time that another host's clock has to cover, since clocks run at different rates. */
    static long allowingForDrift(long nanos) {
        return nanos - nanos / 10;
    }
}

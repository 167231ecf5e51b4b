package io.pgas.aeron.internal;

import io.pgas.PgasException;
import io.pgas.internal.transport.TransportProvider.Settings;

/**
 * How much memory a link takes and how long its datagrams are.
 *
 * @param termLength the length of each of the three terms that a link has at either end
 * @param chosenMtu the user's MTU, or 0 to choose by destination
 * @param maxLinks how many links, and as many incoming streams, the driver's tables hold
 */
record Sizing(int termLength, int chosenMtu, int maxLinks) {
    static final int FRAME_HEADER = 32;
    static final int MAX_MTU = Settings.MAX_MTU;
    static final int MIN_TERM = 64 << 10;

    /** Half a term may be in flight, which is then twice what the protocol above leaves unacknowledged. */
    static final int MAX_TERM = 1 << 20;

    /** The longest that a link's terms become on a path with a long delay. */
    static final int MAX_GROWN_TERM = 8 << 20;

    static final int MIN_MTU = Settings.MIN_MTU;
    private static final int NETWORK_MTU = 1408;

    /** The longest that the loopback interface carries in one IPv6 packet. */
    private static final int LOOPBACK_MTU = 65_472;

    /** Enough for a piece of a transfer with all its headers. */
    private static final int BULK_FRAME = 63_232;

    private static final int TERMS_PER_PEER = 6;
    private static final long RANK_BUDGET = 64L << 20;
    private static final int SPARE_LINKS = 512;

    /** Sizes terms so that the whole cluster, all-to-all on this host, leaves two thirds of the free space to heaps. */
    static Sizing choose(int clusterSize, int mtu, long freeBytes) {
        if (mtu != 0 && (mtu < MIN_MTU || mtu > MAX_MTU)) {
            throw new PgasException("an MTU of " + mtu + " bytes is out of range: set PGAS_MTU to between " + MIN_MTU
                    + " and " + MAX_MTU + ", or leave it unset");
        }
        int ranks = Math.max(2, clusterSize);
        long budget = Math.min(RANK_BUDGET, freeBytes / 3 / ranks);
        long affordable = budget / (TERMS_PER_PEER * (ranks - 1L));
        int termLength = Integer.highestOneBit(Math.clamp(affordable, MIN_TERM, MAX_TERM));
        // Twice the ranks, because a link that is being replaced lingers beside its successor.
        return new Sizing(termLength, mtu, 2 * ranks + SPARE_LINKS);
    }

    /** Returns what to try on a path that drops datagrams of this length: what fits Ethernet, then what fits any IPv6 path. */
    static int shorterMtu(int mtu) {
        return mtu > NETWORK_MTU ? NETWORK_MTU : MIN_MTU;
    }

    /** Returns the longest frame: what one system call sends, if that holds a piece, and at most an eighth of a term. */
    static int maxFrameLength(int termLength, int mtu) {
        int payload = mtu - FRAME_HEADER;
        return Math.min(Math.max(MAX_MTU / mtu * payload, BULK_FRAME), termLength / 8 / mtu * payload);
    }

    /** Returns the longest datagram for a destination: a multiple of 32, and small enough for four to be in flight. */
    int mtu(boolean loopback) {
        int automatic = loopback ? LOOPBACK_MTU : NETWORK_MTU;
        return Math.min(chosenMtu == 0 ? automatic : chosenMtu, termLength / 8) & -FRAME_HEADER;
    }
}

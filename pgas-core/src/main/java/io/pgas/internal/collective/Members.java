package io.pgas.internal.collective;

import java.util.stream.IntStream;

/** The ranks that make collectives together. They are numbered from 0, and each has a mailbox for this group alone. */
public final class Members {
    private final int own;
    private final int[] clusterRanks;
    private final long[] mailboxes;

    Members(int own, int[] clusterRanks, long[] mailboxes) {
        this.own = own;
        this.clusterRanks = clusterRanks;
        this.mailboxes = mailboxes;
    }

    static Members ofCluster(int rank, int size) {
        return new Members(rank, IntStream.range(0, size).toArray(), new long[size]);
    }

    /** Returns this rank's number in the group. */
    public int rank() {
        return own;
    }

    public int size() {
        return clusterRanks.length;
    }

    /** Returns a member's number in the cluster. */
    public int clusterRank(int member) {
        if (member < 0 || member >= size()) {
            throw new IllegalArgumentException("there is no rank " + member + "; the ranks are 0 to " + (size() - 1));
        }
        return clusterRanks[member];
    }

    long mailbox(int member) {
        return mailboxes[member];
    }

    boolean isCluster() {
        return mailboxes[own] == Inboxes.CLUSTER;
    }

    /** Returns the member so many after this one, going round; {@code distance} is from 0 to the size. */
    int after(int distance) {
        int member = own + distance;
        return member < size() ? member : member - size();
    }

    int before(int distance) {
        return after(size() - distance);
    }
}

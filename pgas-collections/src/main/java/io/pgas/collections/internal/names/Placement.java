package io.pgas.collections.internal.names;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.internal.route.Cluster;
import java.util.stream.IntStream;

/** The ranks that hold a structure's parts: {@code ranks} of them, from {@code firstRank} on. */
public record Placement(int firstRank, int ranks) {
    private static final int FEW = 3;

    public Placement {
        if (firstRank < 0 || ranks < 1) {
            throw new IllegalArgumentException(
                    "cannot place a structure on " + ranks + " ranks from rank " + firstRank);
        }
    }

    public static Placement everywhere(int clusterSize) {
        return new Placement(0, clusterSize);
    }

    /**
     * Returns the placement of a structure whose callers search all its parts: every rank, or a few replicated shards, since none of
     * those is nearer than another.
     */
    public static Placement spread(String name, Cluster cluster) {
        return cluster.ranks().equals(cluster)
                ? everywhere(cluster.size())
                : new Placement(registrarOf(name, cluster.size() - FEW + 1), FEW);
    }

    public static Placement on(int rank) {
        return new Placement(rank, 1);
    }

    /** Returns one of the cluster's ranks that has that {@linkplain Cluster#nominalRank nominal rank}, picked by the name. */
    public static Placement under(int nominalRank, String name, Cluster cluster) {
        int[] ranks = IntStream.range(0, cluster.size())
                .filter(rank -> cluster.nominalRank(rank) == nominalRank)
                .toArray();
        // With more founders than shards, some have none.
        return on(ranks.length == 0 ? nominalRank % cluster.size() : ranks[registrarOf(name, ranks.length)]);
    }

    /** Returns the rank that decides what a name stands for. It is also a good default home for a structure. */
    public static int registrarOf(String name, int clusterSize) {
        return everywhere(clusterSize).rankOf(KeyHash.of(0, Codec.STRING.encode(name)));
    }

    /** Picks a rank by the low half of a hash, which leaves the high half to order that rank's part. */
    public int rankOf(long hash) {
        return firstRank + (int) ((Integer.toUnsignedLong((int) hash) * ranks) >>> Integer.SIZE);
    }

    public boolean includes(int rank) {
        return rank >= firstRank && rank < endRank();
    }

    /** Returns the rank after the last. */
    public int endRank() {
        return firstRank + ranks;
    }
}

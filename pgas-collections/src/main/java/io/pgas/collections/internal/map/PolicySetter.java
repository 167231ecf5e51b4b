package io.pgas.collections.internal.map;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RankUnavailableException;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Shard;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/**
 * Stores one handle's {@link Policy} in a map's partitions: in all that can be reached when the map is opened, and in any other, or
 * one that has started empty since, before the handle first uses it.
 *
 * <p>Callers that open a map at once with different policies end with one of them everywhere. Each writes the first partition before
 * the others, then reads it again, and spreads what it finds until that stays the same.
 */
final class PolicySetter {
    private static final System.Logger LOG = System.getLogger(PolicySetter.class.getName());

    private final Structure structure;
    private final Placement placement;

    /** The token of the pool in which each partition has been given the policy. */
    private final AtomicLongArray setIn;

    private volatile Policy policy;

    PolicySetter(Structure structure, Policy policy) {
        this.structure = structure;
        this.placement = structure.descriptor().placement();
        this.setIn = new AtomicLongArray(placement.endRank());
        this.policy = policy;
    }

    /** Throws if a partition cannot be reached. */
    void setEverywhere() {
        ranks().forEach(this::set);
    }

    void setWhereReachable() {
        int[] reached = ranks().filter(this::tryToSet).toArray();
        try {
            while (reached.length > 1) {
                Policy first = shard(reached[0]).get(MapOperations.POLICY, None.NONE);
                if (first.equals(policy)) {
                    return;
                }
                policy = first;
                IntStream.of(reached).skip(1).forEach(this::set);
            }
        } catch (RankUnavailableException unavailable) {
            LOG.log(Level.DEBUG, "cannot compare the policies of " + structure.descriptor(), unavailable);
        }
    }

    /** As {@link Structure#token}, and sees to it that the partition has had the policy. */
    long token(int rank) {
        long token = structure.token(rank);
        if (setIn.get(rank) != token) {
            // Somebody may have opened the map since this handle did.
            policy = ranks().filter(other -> other != rank)
                    .mapToObj(this::policyOn)
                    .flatMap(Optional::stream)
                    .findFirst()
                    .orElse(policy);
            set(rank);
        }
        return token;
    }

    /** Returns the policy of a partition that has had this handle's, if it answers. */
    private Optional<Policy> policyOn(int rank) {
        try {
            return setIn.get(rank) != 0 && setIn.get(rank) == structure.token(rank)
                    ? Optional.of(shard(rank).get(MapOperations.POLICY, None.NONE))
                    : Optional.empty();
        } catch (RankUnavailableException unavailable) {
            return Optional.empty();
        }
    }

    private boolean tryToSet(int rank) {
        try {
            set(rank);
            return true;
        } catch (RankUnavailableException | OutOfGlobalMemoryException failure) {
            LOG.log(
                    Level.DEBUG,
                    "the first use of " + structure.descriptor() + " on rank " + rank + " will retry",
                    failure);
            return false;
        }
    }

    private void set(int rank) {
        long token = structure.token(rank);
        shard(rank).run(MapOperations.SET_POLICY, new MapOperations.SharedPolicy(policy, placement.ranks()));
        setIn.set(rank, token);
    }

    private Shard<Partition> shard(int rank) {
        return structure.shard(MapOperations.TABLE, rank);
    }

    private IntStream ranks() {
        return IntStream.range(placement.firstRank(), placement.endRank());
    }
}

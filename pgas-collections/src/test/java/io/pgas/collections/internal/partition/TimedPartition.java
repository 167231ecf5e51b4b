package io.pgas.collections.internal.partition;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Tally;
import io.pgas.testing.ManualClocks;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;

/** A {@link SharedPartition} with a policy, whose participants go by clocks that the test moves. */
record TimedPartition(SharedPartition map, ManualClocks clocks) {
    /** What an entry of two longs counts against the bound. */
    static final long ENTRY_BYTES = 64;

    /** Makes one in a new world, where each key from 0 up is its own value. */
    static TimedPartition create(Policy policy, int keys) {
        ArrayWorld world = new ArrayWorld(1, 96);
        TimedPartition timed =
                new TimedPartition(SharedPartition.createIn(world, world.join(0)), new ManualClocks()).join();
        timed.partition().setPolicy(policy, 1);
        for (long key = 0; key < keys; key++) {
            timed.map.set(key, key);
        }
        timed.reap();
        return timed;
    }

    /** Returns a new participant's handle. */
    TimedPartition join() {
        return join(clocks);
    }

    /** Does the same for one on another host. */
    TimedPartition join(ManualClocks own) {
        SharedPartition other = map.join();
        return new TimedPartition(
                new SharedPartition(
                        other.world(),
                        other.participant(),
                        new Partition(other.pool(), BucketGeometry.TINY, own, null, null)),
                own);
    }

    Partition partition() {
        return map.partition();
    }

    Participant participant() {
        return map.participant();
    }

    /** Makes a whole pass, if one is due. */
    void reap() {
        Reaper reaper = new Reaper(partition());
        for (long next = reaper.step(0).next(); next != 0; ) {
            next = reaper.step(next).next();
        }
    }

    /** Does what a sweep does to the counts. No operation may be under way. */
    void recount() {
        new Recount(partition()).steps(new Tally()).forEach(step -> {
            try (Guard guard = map.pool().enter()) {
                step.accept(guard);
            }
        });
    }

    /** Checks that the counts are those of the entries, all of which are timed, once the expired ones have been freed. */
    void assertCountsAreExact() {
        reap();
        Statistics counted = partition().statistics();
        assertEquals(map.contents().size(), counted.entries(), "entries");
        assertEquals(counted.entries() * ENTRY_BYTES, counted.weighedBytes(), "bytes");
    }
}

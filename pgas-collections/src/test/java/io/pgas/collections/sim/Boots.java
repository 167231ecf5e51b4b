package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.internal.heap.Clocks;
import io.pgas.internal.heap.Heap;

/** The clocks by which entries expire. Each start of a rank is a reboot of its host, and in some runs that sets the date wrong. */
final class Boots {
    private static final long DATE = 1_800_000_000_000L;

    private record Boot(Timeline timeline, long bootId, long uptimeOffset, long dateOffset) implements Clocks {
        @Override
        public long sinceBoot() {
            return uptimeOffset + timeline.now() / MILLISECOND;
        }

        @Override
        public long date() {
            return dateOffset + timeline.now() / MILLISECOND;
        }
    }

    final boolean isDateTrue;

    private final World world;
    private long count;

    Boots(World world) {
        this.world = world;
        this.isDateTrue = world.dice.chance(0.7);
    }

    long count() {
        return count;
    }

    void boot(Heap heap) {
        long storm = world.plan.storm() / MILLISECOND;
        count++;
        Boot boot = new Boot(
                world.timeline,
                world.sabotage == Sabotage.BOOTS_TAKEN_FOR_ONE ? 1 : count,
                world.dice.nextLong(10 * storm),
                DATE + (isDateTrue ? 0 : world.dice.nextLong(-storm, storm)));
        var _ = heap.attachment(Clocks.class, _ -> boot);
    }
}

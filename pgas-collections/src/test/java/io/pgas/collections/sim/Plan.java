package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;
import static io.pgas.collections.sim.Timeline.SECOND;

import java.util.List;

/**
 * What a seed makes of a run. The rates are chances for each frame.
 *
 * @param hosts over how many directories the machines are dealt at the start
 * @param gentle whether the network alone misbehaves, and so little that no call may fail
 * @param portsRefuse whether a link finds out that nothing listens at its address
 * @param lateness the chance of being overtaken, by up to three timeouts
 * @param faults how many partitions, pauses and kills there are
 */
record Plan(
        boolean service,
        int ranks,
        int clients,
        int hosts,
        boolean gentle,
        long timeout,
        int frameBytes,
        boolean portsRefuse,
        double loss,
        double duplication,
        double lateness,
        double backPressure,
        int faults) {

    static Plan draw(Dice dice) {
        boolean service = dice.chance(0.75);
        boolean gentle = dice.chance(0.15);
        return new Plan(
                service,
                dice.nextInt(2, 5),
                service ? dice.nextInt(3) : 0,
                dice.nextBoolean() ? 6 : dice.nextInt(1, 4),
                gentle,
                gentle ? 8 * SECOND : dice.scaled(400 * MILLISECOND, 3 * SECOND),
                dice.pick(List.of(1024, 1376, 8192, 65_472)),
                !gentle && dice.nextBoolean(),
                dice.rateUpTo(gentle ? 0.05 : 0.3),
                dice.rateUpTo(0.2),
                dice.rateUpTo(gentle ? 0.03 : 0.15),
                dice.rateUpTo(0.3),
                gentle ? 0 : dice.nextInt(1, 9));
    }

    /** Returns what each endpoint sizes its budget by. With two ranks it is so little that the budget is often tight. */
    long javaHeapBytes() {
        return ranks == 2 ? 1 << 20 : 1 << 30;
    }

    /** Returns how long the faults last. */
    long storm() {
        return gentle ? 2 * SECOND : 4 * timeout;
    }
}

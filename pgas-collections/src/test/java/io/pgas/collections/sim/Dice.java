package io.pgas.collections.sim;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A run's only source of chance. */
final class Dice implements RandomGenerator {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    @Override
    public long nextLong() {
        return random.nextLong();
    }

    boolean chance(double probability) {
        return probability > 0 && nextDouble() < probability;
    }

    /** Picks a number so that every order of magnitude is as likely as any other. */
    long scaled(long least, long most) {
        return (long) (least * StrictMath.pow((double) most / least, nextDouble()));
    }

    /** Returns zero half the time, since a fault that is absent lets a run reach states that it would hide. */
    double rateUpTo(double most) {
        return nextBoolean() ? 0 : nextDouble(most);
    }

    <T> T pick(List<T> choices) {
        return choices.get(nextInt(choices.size()));
    }
}

package io.pgas.testing.steps;

import java.util.function.Supplier;

/**
 * Interrupts an operation before its first step, then in a fresh scene before its second, and so on until it finishes
 * undisturbed. Everything runs in one thread, so a failure names its step and always repeats.
 */
public final class EveryStep {
    private static final long STEP_BUDGET = 2_000_000;

    /** What happens to the victim. */
    public enum Fate {
        /** It stands still, alive, while the others work, and then finishes. */
        FROZEN,
        /** It dies, and the others can prove it. */
        KILLED
    }

    /**
     * One trial.
     *
     * @param operation what the victim does
     * @param meanwhile what the others do while the victim is frozen, or after its death
     * @param check runs last
     */
    public record Scene(Participant victim, Runnable operation, Runnable meanwhile, Runnable check) {}

    private EveryStep() {}

    /**
     * Plays a scene once for each step of its operation, and once more with {@code meanwhile} after the whole operation.
     * Returns the number of steps. Fails if anybody needs two million steps, as one who waits for the victim would.
     */
    public static int check(Fate fate, Supplier<Scene> scenes) {
        return check(fate, 1, scenes);
    }

    /** Does the same for a long operation, at every {@code stride}th step only. */
    public static int check(Fate fate, int stride, Supplier<Scene> scenes) {
        for (int step = 0; ; step += stride) {
            try {
                if (!play(scenes.get(), fate, step)) {
                    return step;
                }
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError("with the victim " + fate + " after " + step + " steps: " + failure, failure);
            }
        }
    }

    /** Tells whether the operation reached the step. */
    private static boolean play(Scene scene, Fate fate, int step) {
        Participant victim = scene.victim();
        victim.world().participants().forEach(EveryStep::limit);
        boolean[] reached = {false};
        victim.after(step, () -> {
            reached[0] = true;
            if (fate == Fate.KILLED) {
                victim.kill();
            } else {
                runUncatchably(scene.meanwhile());
                limit(victim);
            }
        });
        try {
            scene.operation().run();
        } catch (Participant.Killed killed) {
            if (victim.isAlive()) {
                throw killed;
            }
        }
        limit(victim);
        if (fate == Fate.KILLED || !reached[0]) {
            scene.meanwhile().run();
        }
        scene.check().run();
        return reached[0];
    }

    /** The others run on the victim's stack, which must not mistake their exceptions for its own. */
    private static void runUncatchably(Runnable others) {
        try {
            others.run();
        } catch (RuntimeException failure) {
            throw new AssertionError(failure);
        }
    }

    private static void limit(Participant participant) {
        participant.after(STEP_BUDGET, () -> {
            throw new AssertionError("no progress in " + STEP_BUDGET + " steps");
        });
    }
}

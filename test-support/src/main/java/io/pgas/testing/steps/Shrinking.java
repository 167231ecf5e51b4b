package io.pgas.testing.steps;

import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Relocator;

/**
 * Shrinks a structure, and moves nothing.
 *
 * @param waits false for a negative control, which takes every operation to have ended
 */
public record Shrinking(Relocator real, boolean waits) implements Relocator {
    @Override
    public void relocate(Guard guard, Evacuation evacuation) {}

    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        real.shrink(guard, waits ? evacuation : new OtherwiseAwaited(evacuation, () -> true));
    }
}

package io.pgas.testing.steps;

import io.pgas.internal.pool.Evacuation;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** An evacuation whose grace periods a test decides or watches. */
public record OtherwiseAwaited(Evacuation real, BooleanSupplier await) implements Evacuation {
    @Override
    public boolean awaitOperations() {
        return await.getAsBoolean();
    }

    @Override
    public boolean contains(long block) {
        return real.contains(block);
    }

    @Override
    public void forEachBlock(LongConsumer action) {
        real.forEachBlock(action);
    }

    @Override
    public long allocate(int bytes) {
        return real.allocate(bytes);
    }
}

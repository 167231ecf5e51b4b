package io.pgas.internal.network;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** What completes the futures whose replies have come. It is gathered so that many futures share one thread, or need none. */
final class Publications implements Runnable {
    private final Executor callbacks;
    private final List<Runnable> steps = new ArrayList<>();

    Publications(Executor callbacks) {
        this.callbacks = callbacks;
    }

    void add(Runnable publication) {
        steps.add(publication);
    }

    void addAll(Publications later) {
        steps.addAll(later.steps);
    }

    void runElsewhere() {
        callbacks.execute(this);
    }

    @Override
    public void run() {
        steps.forEach(Runnable::run);
    }
}

package io.pgas.internal.network;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What completes the futures whose replies have come. It is gathered so that many futures share one thread, or need none.
 *
 * <p>A codec, or an action attached at the last moment, can block that thread, and may even be waiting for a later future. So each
 * step is claimed by itself, and the progress thread sends another thread after the rest when it sees no advance.
 */
final class Publications implements Runnable {
    private final Executor callbacks;
    private final Collection<Publications> running;

    /** Unchanged once it has been run. */
    private final List<Runnable> steps = new ArrayList<>();

    private final AtomicInteger next = new AtomicInteger();

    /** Only the progress thread uses this. */
    private int lastSeen;

    /** Makes an empty list, which is in {@code running}, a concurrent collection, while a thread is at work on it. */
    Publications(Executor callbacks, Collection<Publications> running) {
        this.callbacks = callbacks;
        this.running = running;
    }

    void add(Runnable publication) {
        steps.add(publication);
    }

    void addAll(Publications later) {
        steps.addAll(later.steps);
    }

    void runElsewhere() {
        try {
            callbacks.execute(this);
        } catch (OutOfMemoryError noThread) {
            // The progress thread tries again.
            if (!running.contains(this)) {
                running.add(this);
            }
        }
    }

    /** Starts another thread if steps are left, and none has begun since the last call. */
    void helpIfStuck() {
        int claimed = next.get();
        if (claimed >= steps.size()) {
            running.remove(this);
        } else if (claimed == lastSeen) {
            runElsewhere();
        }
        lastSeen = claimed;
    }

    @Override
    public void run() {
        running.add(this);
        try {
            for (int index = next.getAndIncrement(); index < steps.size(); index = next.getAndIncrement()) {
                steps.get(index).run();
            }
        } finally {
            running.remove(this);
        }
    }
}

package io.pgas.collections.internal.work;

import io.pgas.internal.heap.Heap;

/** The clock of the host that holds a heap. All who map the heap read the same one; it may start anew at a reboot. */
@FunctionalInterface
public interface LeaseClock {
    long millis();

    /** Returns the clock that is attached to the heap, unless a test has attached another: the host's, or the date for a shard that moves between hosts. */
    static LeaseClock of(Heap heap) {
        return heap.attachment(
                LeaseClock.class, _ -> heap.memory().isReplicated() ? System::currentTimeMillis : HostClock.read());
    }
}

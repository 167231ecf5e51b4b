package io.pgas.internal.protocol;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait to be submitted, in the order of their adding. They are linked through themselves, so nothing is allocated.
 *
 * <p>A call is added by one CAS on the newest, and all are taken by one swap. Adding reads nothing behind the newest call, so it
 * does no harm if that has been taken and added again meanwhile.
 */
public final class CallQueue {
    private final AtomicReference<@Nullable Call> newest = new AtomicReference<>();

    /** The oldest of the calls that have been swapped out, and have yet to be handed to a taker. */
    private @Nullable Call taken;

    /** Adds a call that is in no queue, and has never failed. Any thread may call this. */
    public void add(Call call) {
        Call before;
        do {
            before = newest.get();
            call.neighbour = before;
        } while (!newest.compareAndSet(before, call));
    }

    public boolean isEmpty() {
        return newest.get() == null;
    }

    /**
     * Takes every call, oldest first, and returns how many there were. One thread at a time may call this. If the taker throws, that
     * call and those after it are kept for the next time, so that they can still be failed. Keeping them takes no stack or memory.
     */
    public int drain(Consumer<Call> taker) {
        int count = handOut(taker);
        if (!isEmpty()) {
            for (Call call = newest.getAndSet(null); call != null; ) {
                Call older = call.neighbour;
                call.neighbour = taken;
                taken = call;
                call = older;
            }
            count += handOut(taker);
        }
        return count;
    }

    private int handOut(Consumer<Call> taker) {
        int count = 0;
        for (Call call = taken; call != null; call = taken) {
            taker.accept(call);
            taken = call.neighbour;
            call.neighbour = null;
            count++;
        }
        return count;
    }
}

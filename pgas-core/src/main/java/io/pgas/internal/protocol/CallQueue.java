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

    /** Adds a call that is in no queue. Any thread may call this. */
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
     * Takes every call, oldest first, and returns how many there were. If the taker throws, the calls after that one are queued
     * again, so that they can still be failed.
     */
    public int drain(Consumer<Call> taker) {
        if (isEmpty()) {
            return 0;
        }
        Call oldest = reverse(newest.getAndSet(null));
        int count = 0;
        try {
            for (; oldest != null; count++) {
                Call call = oldest;
                oldest = call.neighbour;
                call.neighbour = null;
                taker.accept(call);
            }
        } finally {
            while (oldest != null) {
                Call call = oldest;
                oldest = call.neighbour;
                add(call);
            }
        }
        return count;
    }

    private static @Nullable Call reverse(@Nullable Call first) {
        Call reversed = null;
        for (Call call = first; call != null; ) {
            Call next = call.neighbour;
            call.neighbour = reversed;
            reversed = call;
            call = next;
        }
        return reversed;
    }
}

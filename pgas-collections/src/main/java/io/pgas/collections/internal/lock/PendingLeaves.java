package io.pgas.collections.internal.lock;

import io.pgas.internal.route.Deadline;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The grants and places in line that a member has yet to give up. Once it has begun to close, only the closing thread can do that,
 * and by then their locks may have been collected.
 */
final class PendingLeaves {
    private final Map<Bid, LockCalls> byBid = new ConcurrentHashMap<>();

    void add(Bid bid, LockCalls calls) {
        byBid.put(bid, calls);
    }

    void remove(Bid bid) {
        // Saves most unlocks the hashing.
        if (!byBid.isEmpty()) {
            byBid.remove(bid);
        }
    }

    void sendAll() {
        new HashMap<>(byBid).forEach((bid, calls) -> calls.leave(bid, Deadline.onSilence()));
    }
}

package io.pgas.internal.route;

/** Waits once for a condition in a heap, such as a queue's having an element. Of several, one is woken at a time. */
@FunctionalInterface
public interface Subscriber {
    /**
     * Learns that the condition may hold, which ends the subscription. Must not block.
     *
     * @param othersWait whether the subscriber, when it has acted, must subscribe again or relay the wake-up to the others
     * @return false if it no longer waits, so that another is to be woken
     */
    boolean wake(boolean othersWait);
}

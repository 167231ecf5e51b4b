package io.pgas.collections.internal.shard;

import io.pgas.internal.route.Subscriber;
import org.jspecify.annotations.Nullable;

/** Those who wait through this process on one {@link WaitingProcesses} word. They belong to a {@link Notifier}'s thread. */
sealed interface Subscribers permits WaitList, BroadcastList {
    /** A subscription ends after this long, which clears out those that nobody waits behind any more. */
    long SUBSCRIPTION_NANOS = 10_000_000_000L;

    /** Takes a subscription, or without a subscriber a relay. */
    void add(Watch watch, @Nullable Subscriber subscriber);

    /** Wakes whom it should, and returns how soon to call this again if no event count advances. */
    long attend(long now);

    boolean isFinished();

    void wakeAll();
}

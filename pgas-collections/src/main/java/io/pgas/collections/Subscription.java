package io.pgas.collections;

import io.pgas.collections.internal.events.Follower;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A listener's subscription to a {@link GlobalTopic} or to a map's changes. It has one daemon thread, which calls the
 * listener for one event at a time. An exception from the listener is logged, and the next event follows.
 *
 * <p>In a service it waits for a rank that is away, however long that takes, and resumes where it was.
 */
public final class Subscription implements AutoCloseable {
    private final Follower<?> follower;

    Subscription(Follower<?> follower) {
        this.follower = follower;
    }

    /**
     * Returns a future that completes after the listener's last call: normally after {@link #close}; with {@link
     * IllegalStateException} if the structure is destroyed or the {@code Pgas} closed; with {@link
     * io.pgas.RankUnavailableException} if a job loses a rank that holds it; or with an {@link Error} that the listener
     * threw.
     */
    public CompletableFuture<@Nullable Void> ended() {
        return follower.ended().copy();
    }

    /**
     * Ends the subscription, and does not wait: a call of the listener that is just starting or under way is the last.
     * The listener itself may call this. Calling it again does nothing.
     */
    @Override
    public void close() {
        follower.close();
    }
}

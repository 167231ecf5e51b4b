package io.pgas.collections.internal.partition;

import java.time.Duration;
import java.util.Objects;

/**
 * How many milliseconds an entry has left.
 *
 * @param millis until it expires, unless it is read
 * @param limitMillis until it expires however often it is read, or {@link #MOST_MILLIS}
 * @param isOwn whether its writer chose it, so that the map's {@link Policy} has no say
 */
public record Lifetime(long millis, long limitMillis, boolean isOwn) {
    /** Over two centuries. It stands for ever, as any longer time does. */
    public static final long MOST_MILLIS = PartitionClock.NEVER;

    public Lifetime {
        if (millis < 0 || millis > limitMillis || limitMillis > MOST_MILLIS) {
            throw new IllegalArgumentException("an entry's lifetime is out of range");
        }
    }

    public static Lifetime own(long millis) {
        return new Lifetime(millis, millis, true);
    }

    /** Rounds a user's lifetime up to milliseconds. */
    public static long toMillis(Duration lifetime) {
        if (!Objects.requireNonNull(lifetime, "lifetime").isPositive()) {
            throw new IllegalArgumentException(
                    "a lifetime must be positive, not " + lifetime + "; leave it out for entries that never expire");
        }
        return lifetime.compareTo(Duration.ofMillis(MOST_MILLIS)) >= 0
                ? MOST_MILLIS
                : lifetime.plusNanos(999_999).toMillis();
    }
}

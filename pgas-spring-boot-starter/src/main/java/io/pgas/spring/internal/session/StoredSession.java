package io.pgas.spring.internal.session;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The entry for a session's id. Its shape is the stored format, by {@code Codec.ofRecord}.
 *
 * @param timeout zero or less for a session that never expires
 * @param attributes each encoded on its own, so that a version keeps those that it cannot read
 * @param indexedUntil until when the {@link PrincipalIndex} lists this id, or null if it does not
 * @param movedTo the session's next id, if this entry only forwards the requests that were under way when the id changed
 */
record StoredSession(
        Instant created,
        Instant accessed,
        Duration timeout,
        Map<String, byte[]> attributes,
        @Nullable String principal,
        @Nullable Instant indexedUntil,
        @Nullable String movedTo) {

    /** The end of a session that has none. The store takes no longer lifetime than some centuries. */
    private static final Duration FOR_EVER = Duration.ofDays(36_500);

    static Duration effective(Duration timeout) {
        return timeout.isPositive() && timeout.compareTo(FOR_EVER) < 0 ? timeout : FOR_EVER;
    }

    Instant deadline() {
        return accessed.plus(effective(timeout));
    }

    StoredSession indexed(@Nullable Instant until) {
        return new StoredSession(created, accessed, timeout, attributes, principal, until, null);
    }

    StoredSession forwardingTo(String id) {
        return new StoredSession(created, accessed, timeout, Map.of(), null, null, id);
    }
}

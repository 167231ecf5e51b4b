package io.pgas.spring.internal.session;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The ids of each principal's sessions. It may list too many but never too few: an id is added before its session is stored, and
 * removed after it. Each id is listed until a given time, so those of expired sessions go with nobody looking.
 */
final class PrincipalIndex {
    /** A principal's ids are spread over this many entries, so that a login stays cheap for an account with thousands. */
    private static final int BUCKETS = 32;

    record SessionIds(Map<String, Instant> listedUntil) {}

    private final GlobalMap<String, SessionIds> buckets;
    private final InstantSource clock;

    PrincipalIndex(Pgas pgas, String name, InstantSource clock) {
        this.buckets = GlobalMap.open(pgas, name, Codec.STRING, Codec.ofRecord(SessionIds.class));
        this.clock = clock;
    }

    void add(String principal, String id, Instant until) {
        update(principal, id, ids -> ids.merge(id, until, (one, other) -> one.isAfter(other) ? one : other));
    }

    void remove(String principal, String id) {
        update(principal, id, ids -> ids.remove(id));
    }

    List<String> idsOf(String principal) {
        List<String> keys = IntStream.range(0, BUCKETS)
                .mapToObj(bucket -> key(principal, bucket))
                .toList();
        return buckets.getAll(keys).values().stream()
                .flatMap(ids -> ids.listedUntil.keySet().stream())
                .toList();
    }

    private void update(String principal, String id, Consumer<Map<String, Instant>> change) {
        String key = key(principal, Math.floorMod(id.hashCode(), BUCKETS));
        while (true) {
            SessionIds old = buckets.get(key);
            Map<String, Instant> ids = new HashMap<>(old == null ? Map.of() : old.listedUntil);
            change.accept(ids);
            Instant now = clock.instant();
            ids.values().removeIf(until -> !until.isAfter(now));
            if (ids.isEmpty()) {
                if (old == null || buckets.remove(key, old)) {
                    return;
                }
                continue;
            }
            Duration lifetime = Duration.between(now, Collections.max(ids.values()));
            if (old == null
                    ? buckets.putIfAbsent(key, new SessionIds(ids), lifetime) == null
                    : buckets.replace(key, old, new SessionIds(ids), lifetime)) {
                return;
            }
        }
    }

    private static String key(String principal, int bucket) {
        return principal + "/" + bucket;
    }
}

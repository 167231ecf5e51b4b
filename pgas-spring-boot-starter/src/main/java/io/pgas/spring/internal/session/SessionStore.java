package io.pgas.spring.internal.session;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sessions by id, changed only by compare-and-set.
 *
 * <p>A request applies its own changes to the latest entry, so it undoes no other's. It never creates an entry that it did not find,
 * so a deleted session stays deleted. To change the id, it stores the session under the new one, which nobody else knows yet, and then
 * swaps the entry that it copied for one that forwards. A write to the old id either comes before that swap, which then fails and is
 * repeated, or after it, and follows. Only writes follow: the old id finds nothing. A death in between leaves the session under its
 * old id, which is the one that the browser has, and a copy that expires.
 */
final class SessionStore {
    /** How long an entry outlasts its session at most, for the requests that found it in time and save it when they end. */
    private static final Duration GRACE = Duration.ofMinutes(5);

    private final GlobalMap<String, StoredSession> sessions;
    private final PrincipalIndex index;
    private final InstantSource clock;

    SessionStore(Pgas pgas, String name, InstantSource clock) {
        this.sessions = GlobalMap.open(pgas, name, Codec.STRING, Codec.ofRecord(StoredSession.class));
        this.index = new PrincipalIndex(pgas, name + "/principals", clock);
        this.clock = clock;
    }

    @Nullable
    StoredSession find(String id) {
        StoredSession session = sessions.get(id);
        return session != null && isLive(session) ? session : null;
    }

    Map<String, StoredSession> findOf(String principal) {
        Collection<String> ids = index.idsOf(principal);
        Map<String, StoredSession> found = new LinkedHashMap<>(sessions.getAll(ids));
        found.values().removeIf(session -> !isLive(session) || !principal.equals(session.principal()));
        return found;
    }

    /** Stores a session under an id that nobody else knows. */
    void create(String id, StoredSession session) {
        sessions.set(id, indexed(id, session.indexed(null)), lifetime(session));
    }

    /**
     * Changes the session that has or had an id, unless it is gone.
     *
     * @param newId its id from now on, or null to leave that
     */
    void update(String id, @Nullable String newId, UnaryOperator<StoredSession> change) {
        String current = id;
        while (true) {
            StoredSession old = sessions.get(current);
            if (old == null) {
                if (newId != null) {
                    delete(newId);
                }
                return;
            }
            if (old.movedTo() != null) {
                current = old.movedTo();
                continue;
            }
            StoredSession next = change.apply(old);
            // It has the new id already if an earlier save of this request failed after the swap.
            if (newId == null || newId.equals(current)) {
                // An id stays listed for its former principal until its time is up. Removing it could race with a
                // change back.
                next = next.indexed(Objects.equals(old.principal(), next.principal()) ? old.indexedUntil() : null);
                if (sessions.replace(current, old, indexed(current, next), lifetime(next))) {
                    return;
                }
            } else {
                create(newId, next);
                if (sessions.replace(current, old, old.forwardingTo(newId), GRACE)) {
                    unlist(current, old);
                    return;
                }
            }
        }
    }

    /** Deletes the session that has or had an id. */
    void delete(String id) {
        for (String current = id; current != null; ) {
            StoredSession old = sessions.get(current);
            if (old != null && old.movedTo() == null) {
                if (!sessions.remove(current, old)) {
                    continue;
                }
                unlist(current, old);
            }
            current = old == null ? null : old.movedTo();
        }
    }

    private boolean isLive(StoredSession session) {
        return session.movedTo() == null && clock.instant().isBefore(session.deadline());
    }

    /** Lists the id for a timeout longer than it must, so that most requests leave the index alone. */
    private StoredSession indexed(String id, StoredSession session) {
        Instant needed = session.deadline().plus(GRACE);
        if (session.principal() == null
                || (session.indexedUntil() != null && !session.indexedUntil().isBefore(needed))) {
            return session;
        }
        Instant until = session.timeout().isPositive() && session.timeout().toDays() < 365
                ? needed.plus(session.timeout())
                : needed.plus(Duration.ofDays(365));
        index.add(session.principal(), id, until);
        return session.indexed(until);
    }

    private void unlist(String id, StoredSession session) {
        if (session.principal() != null) {
            index.remove(session.principal(), id);
        }
    }

    private Duration lifetime(StoredSession session) {
        Duration timeout = StoredSession.effective(session.timeout());
        return timeout.plus(timeout.compareTo(GRACE) < 0 ? timeout : GRACE);
    }
}

package io.pgas.spring.internal.session;

import io.pgas.Pgas;
import io.pgas.spring.internal.value.ValueCodec;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.SessionIdGenerator;

/** Spring Session's view of a {@link SessionStore}. */
public final class PgasSessionRepository implements FindByIndexNameSessionRepository<Session> {
    private final SessionStore store;
    private final PgasSession.Context context;
    private final Duration timeout;

    /** Opens the maps {@code name} and {@code name/principals}. */
    public PgasSessionRepository(
            Pgas pgas, String name, ValueCodec codec, SessionIdGenerator ids, Duration timeout, InstantSource clock) {
        this.store = new SessionStore(pgas, name, clock);
        this.context = new PgasSession.Context(codec, ids, clock, ConcurrentHashMap.newKeySet());
        this.timeout = timeout;
    }

    @Override
    public Session createSession() {
        return new PgasSession(context, timeout);
    }

    @Override
    public void save(Session session) {
        if (!(session instanceof PgasSession own)) {
            throw new IllegalArgumentException(
                    "a " + session.getClass().getName() + " is not a session of this repository; use createSession()");
        }
        own.saveTo(store);
    }

    @Override
    public @Nullable Session findById(String id) {
        StoredSession session = store.find(id);
        return session == null ? null : new PgasSession(context, id, session);
    }

    @Override
    public void deleteById(String id) {
        store.delete(id);
    }

    @Override
    public Map<String, Session> findByIndexNameAndIndexValue(String indexName, String principal) {
        Map<String, Session> found = new LinkedHashMap<>();
        if (PRINCIPAL_NAME_INDEX_NAME.equals(indexName)) {
            store.findOf(principal).forEach((id, session) -> found.put(id, new PgasSession(context, id, session)));
        }
        return found;
    }
}

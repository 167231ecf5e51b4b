package io.pgas.spring.internal.session;

import io.pgas.spring.internal.value.ValueCodec;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.PrincipalNameIndexResolver;
import org.springframework.session.Session;
import org.springframework.session.SessionIdGenerator;

/** One request's copy of a session, which knows what that request has changed. Thread-safe, since a request may go on asynchronously. */
final class PgasSession implements Session {
    private static final System.Logger LOG = System.getLogger("io.pgas.spring");
    private static final PrincipalNameIndexResolver<Session> PRINCIPALS = new PrincipalNameIndexResolver<>();
    private static final Set<String> NAMING_THE_PRINCIPAL =
            Set.of(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, "SPRING_SECURITY_CONTEXT");

    /** What the sessions of one repository share. {@code unreadable} has the attributes that have been warned of. */
    record Context(ValueCodec codec, SessionIdGenerator ids, InstantSource clock, Set<String> unreadable) {}

    private final Context context;
    private final Instant created;

    /** The attributes as they were read or last saved. */
    private final Map<String, byte[]> stored;

    /** The objects that the application has been given or has set, with null for what it has removed or cannot read. */
    private final Map<String, @Nullable Object> objects = new HashMap<>();

    /** This version's bytes for each object that it was given, which show whether it has been changed in place. */
    private final Map<String, byte[]> snapshots = new HashMap<>();

    private final Set<String> assigned = new HashSet<>();
    private String id;
    private @Nullable String storedId;
    private Instant accessed;
    private Duration timeout;
    private boolean touched;
    private boolean setBack;
    private boolean timeoutChanged;

    PgasSession(Context context, Duration timeout) {
        this.context = context;
        this.id = context.ids.generate();
        this.created = context.clock.instant();
        this.accessed = created;
        this.timeout = timeout;
        this.stored = new HashMap<>();
    }

    PgasSession(Context context, String id, StoredSession session) {
        this.context = context;
        this.id = id;
        this.storedId = id;
        this.created = session.created();
        this.accessed = session.accessed();
        this.timeout = session.timeout();
        this.stored = new HashMap<>(session.attributes());
    }

    /** Writes what has changed since the last call, and nothing if nothing has. */
    synchronized void saveTo(SessionStore store) {
        Map<String, byte[]> written = new HashMap<>();
        objects.forEach((name, object) -> {
            if (object != null
                    && (assigned.contains(name)
                            || !Arrays.equals(snapshots.get(name), context.codec.snapshot(object)))) {
                written.put(name, encode(name, object));
            }
        });
        if (storedId == null) {
            store.create(
                    id, applied(written, new StoredSession(created, accessed, timeout, Map.of(), null, null, null)));
        } else if (touched || timeoutChanged || !assigned.isEmpty() || !written.isEmpty() || !id.equals(storedId)) {
            store.update(storedId, id.equals(storedId) ? null : id, latest -> applied(written, latest));
        }
        stored.keySet().removeAll(assigned);
        stored.putAll(written);
        snapshots.keySet().removeAll(assigned);
        snapshots.putAll(written);
        assigned.clear();
        storedId = id;
        touched = false;
        setBack = false;
        timeoutChanged = false;
    }

    private StoredSession applied(Map<String, byte[]> written, StoredSession latest) {
        Map<String, byte[]> attributes = new HashMap<>(latest.attributes());
        attributes.keySet().removeAll(assigned);
        written.forEach((name, bytes) -> {
            // A change in place may be no more than a lazily computed field, so it yields to another request's write.
            if (assigned.contains(name) || Arrays.equals(stored.get(name), attributes.get(name))) {
                attributes.put(name, bytes);
            }
        });
        // The later of two requests' times holds, unless the application has set the time back itself.
        Instant lastAccess = setBack || accessed.isAfter(latest.accessed()) ? accessed : latest.accessed();
        Duration newTimeout = timeoutChanged ? timeout : latest.timeout();
        StoredSession next =
                new StoredSession(created, lastAccess, newTimeout, attributes, latest.principal(), null, null);
        if (NAMING_THE_PRINCIPAL.stream()
                .allMatch(name ->
                        Arrays.equals(attributes.get(name), latest.attributes().get(name)))) {
            return next;
        }
        String principal = PRINCIPALS.resolveIndexValueFor(new PgasSession(context, id, next));
        return new StoredSession(created, lastAccess, newTimeout, attributes, principal, null, null);
    }

    @Override
    public synchronized String getId() {
        return id;
    }

    @Override
    public synchronized String changeSessionId() {
        id = context.ids.generate();
        return id;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // As the interface has it.
    public synchronized <T> @Nullable T getAttribute(String name) {
        byte[] bytes = stored.get(name);
        if (bytes != null && !objects.containsKey(name)) {
            objects.put(name, decode(name, bytes));
        }
        return (T) objects.get(name);
    }

    @Override
    public synchronized Set<String> getAttributeNames() {
        Set<String> names = new HashSet<>(stored.keySet());
        names.addAll(objects.keySet());
        return names.stream().filter(name -> getAttribute(name) != null).collect(Collectors.toSet());
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // It asks whether this is the object that was read.
    public synchronized void setAttribute(String name, @Nullable Object value) {
        // An unfit value fails here, and not when the response is already on its way.
        byte[] bytes = value == null ? null : encode(name, value);
        // Spring sets every session-scoped bean again that a request has used, which must not undo another request's
        // change.
        if (bytes != null && value == objects.get(name) && Arrays.equals(bytes, snapshots.get(name))) {
            return;
        }
        objects.put(name, value);
        assigned.add(name);
    }

    @Override
    public void removeAttribute(String name) {
        setAttribute(name, null);
    }

    @Override
    public Instant getCreationTime() {
        return created;
    }

    @Override
    public synchronized void setLastAccessedTime(Instant time) {
        setBack = time.isBefore(accessed);
        accessed = time;
        touched = true;
    }

    @Override
    public synchronized Instant getLastAccessedTime() {
        return accessed;
    }

    @Override
    public synchronized void setMaxInactiveInterval(Duration interval) {
        timeout = interval;
        timeoutChanged = true;
    }

    @Override
    public synchronized Duration getMaxInactiveInterval() {
        return timeout;
    }

    @Override
    public synchronized boolean isExpired() {
        return !context.clock.instant().isBefore(accessed.plus(StoredSession.effective(timeout)));
    }

    private byte[] encode(String name, Object value) {
        try {
            return context.codec.encode(value);
        } catch (IllegalArgumentException unfit) {
            throw new IllegalArgumentException("session attribute '" + name + "': " + unfit.getMessage(), unfit);
        }
    }

    private @Nullable Object decode(String name, byte[] bytes) {
        try {
            Object object = context.codec.decode(bytes);
            snapshots.put(name, context.codec.snapshot(object));
            return object;
        } catch (IllegalArgumentException unreadable) {
            boolean news = context.unreadable.size() < 100 && context.unreadable.add(name);
            LOG.log(
                    news ? Level.WARNING : Level.DEBUG,
                    () -> "the session attribute '" + name + "' is absent to this version, and kept for others: "
                            + unreadable.getMessage());
            return null;
        }
    }
}

package io.pgas.spring.internal.session;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.spring.Contexts;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.session.Session;
import org.springframework.session.UuidSessionIdGenerator;

class PgasSessionRepositoryTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    record Secret(String text) {}

    @AutoClose
    private final Pgas pgas = Contexts.embedded();

    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private final PgasSessionRepository sessions = repository("io.pgas.spring");
    private final String id = created(session -> session.setAttribute("first", 1));

    @Test
    void concurrentRequestsKeepEachOthersAttributesWhileTheIdChanges() {
        int writers = 3;
        int rounds = 100;
        List<Session> requests = new ArrayList<>();
        for (int thread = 0; thread <= writers; thread++) {
            requests.add(sessions.findById(id));
        }
        Threads.runAll(Thread.ofPlatform(), writers + 1, thread -> {
            Session request = requests.get(thread);
            for (int round = 0; round < rounds; round++) {
                if (thread == writers) {
                    request.changeSessionId();
                } else {
                    request.setAttribute(thread + "/" + round, round);
                }
                sessions.save(request);
            }
        });
        assertEquals(
                1 + writers * rounds,
                sessions.findById(requests.getLast().getId())
                        .getAttributeNames()
                        .size());
        assertNull(sessions.findById(id));
    }

    @Test
    void aRequestWritesOnlyWhatItChanged() {
        Session slow = sessions.findById(id);
        slow.setAttribute("first", slow.getAttribute("first"));
        slow.setAttribute("slow", true);
        request(id, session -> {
            session.removeAttribute("first");
            session.setMaxInactiveInterval(Duration.ofHours(1));
        });
        sessions.save(slow);
        assertEquals(Set.of("slow"), sessions.findById(id).getAttributeNames());
        assertEquals(Duration.ofHours(1), sessions.findById(id).getMaxInactiveInterval());
    }

    @Test
    void aChangeInPlaceIsSavedButYieldsToAnAssignment() {
        request(id, session -> session.setAttribute("cart", new ArrayList<>()));
        request(id, session -> session.<List<String>>getAttribute("cart").add("hat"));
        Session slow = sessions.findById(id);
        assertEquals(List.of("hat"), slow.getAttribute("cart"));
        slow.<List<String>>getAttribute("cart").add("late");
        request(id, session -> session.removeAttribute("cart"));
        sessions.save(slow);
        assertNull(sessions.findById(id).getAttribute("cart"));
    }

    @Test
    void aDeletedSessionStaysDeletedEvenIfItsIdHadChanged() {
        Session slow = sessions.findById(id);
        Session login = sessions.findById(id);
        String next = login.changeSessionId();
        sessions.save(login);
        sessions.deleteById(id);
        assertNull(sessions.findById(next));
        slow.setAttribute("late", true);
        String third = slow.changeSessionId();
        sessions.save(slow);
        assertNull(sessions.findById(third));
        assertNull(sessions.findById(id));
    }

    @Test
    void aSessionExpiresOnlyWhenItIsLeftAlone() {
        String endless = created(session -> session.setMaxInactiveInterval(Duration.ofSeconds(-1)));
        now = now.plus(TIMEOUT).minusSeconds(1);
        request(id, _ -> now = now.plusSeconds(5));
        assertNotNull(sessions.findById(id));
        now = now.plus(TIMEOUT);
        assertNull(sessions.findById(id));
        assertNotNull(sessions.findById(endless));
    }

    @Test
    void anExpiredSessionsMemoryComesBack() {
        String brief = created(session -> session.setMaxInactiveInterval(Duration.ofMillis(20)));
        var stored = GlobalMap.open(pgas, "sessions", Codec.STRING, Codec.ofRecord(StoredSession.class));
        Await.until(() -> !stored.containsKey(brief), () -> "the entry has gone");
        assertEquals(Set.of(id), stored.keySet());
    }

    @Test
    void theIndexFollowsLoginsNewIdsLongUseLogoutsAndExpiry() {
        var context =
                new SecurityContextImpl(UsernamePasswordAuthenticationToken.authenticated("ada", null, List.of()));
        String idle = created(session -> session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, "ada"));
        Session login = sessions.findById(id);
        login.setAttribute("SPRING_SECURITY_CONTEXT", context);
        sessions.save(login);
        assertEquals(Set.of(id, idle), sessions.findByPrincipalName("ada").keySet());

        String next = login.changeSessionId();
        sessions.save(login);
        for (int request = 0; request < 20; request++) {
            now = now.plusSeconds(1200);
            request(next, _ -> {});
            // Logins prune the ids whose time is up.
            for (int other = 0; other < 10; other++) {
                sessions.deleteById(created(session -> session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, "ada")));
            }
        }
        assertEquals(Set.of(next), sessions.findByPrincipalName("ada").keySet());

        request(next, session -> session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, "bob"));
        assertEquals(Set.of(), sessions.findByPrincipalName("ada").keySet());
        assertEquals(Set.of(next), sessions.findByPrincipalName("bob").keySet());
        sessions.deleteById(next);
        assertEquals(Set.of(), sessions.findByPrincipalName("bob").keySet());
    }

    @Test
    void aVersionKeepsTheAttributesThatItCannotRead() {
        request(id, session -> session.setAttribute("new", new Secret("kept")));
        PgasSessionRepository older = repository();
        Session session = older.findById(id);
        assertEquals(Set.of("first"), session.getAttributeNames());
        session.setAttribute("old", true);
        older.save(session);
        assertEquals(new Secret("kept"), sessions.findById(id).getAttribute("new"));
        assertThatThrownBy(() -> session.setAttribute("unfit", new Secret("")))
                .hasMessageContainingAll("'unfit'", "pgas.allowed-packages");
    }

    private PgasSessionRepository repository(String... packages) {
        return new PgasSessionRepository(
                pgas, "sessions", Contexts.codec(packages), UuidSessionIdGenerator.getInstance(), TIMEOUT, () -> now);
    }

    private String created(Consumer<Session> work) {
        Session session = sessions.createSession();
        work.accept(session);
        sessions.save(session);
        return session.getId();
    }

    private void request(String sessionId, Consumer<Session> work) {
        Session session = sessions.findById(sessionId);
        session.setLastAccessedTime(now);
        work.accept(session);
        sessions.save(session);
    }
}

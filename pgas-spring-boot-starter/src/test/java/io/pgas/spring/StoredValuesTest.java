package io.pgas.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.internal.route.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.ApplicationContext;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;

/**
 * An application finds the cache entries and the session that release 0.2.0 stored. The fixture names this class and its records.
 * <b>A released fixture is never made anew.</b>
 */
class StoredValuesTest {
    private static final String FIXTURE = "spring-value-1.backup.gz";
    private static final String PRINCIPAL = "ada";
    private static final Instant ACCESSED = Instant.parse("2090-01-01T00:00:00Z");

    record Order(long id, Optional<String> note, List<DayOfWeek> days) {}

    record Price(BigDecimal amount) implements Serializable {}

    private static final Order ORDER = new Order(7, Optional.of("note"), List.of(DayOfWeek.MONDAY));

    /** Writes the fixture, in today's format, to the path that it is given. */
    public static void main(String[] arguments) {
        application(Contexts.embedded()).run(context -> {
            entries().forEach(cache(context, "values")::put);
            cache(context, "coded").put("key", 5L);
            Session session = sessions(context).createSession();
            session.setMaxInactiveInterval(Duration.ZERO);
            session.setLastAccessedTime(ACCESSED);
            session.setAttribute("order", ORDER);
            session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, PRINCIPAL);
            sessions(context).save(session);
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of(arguments[0])))) {
                Backup.write((Cluster) context.getBean(Pgas.class), out, _ -> {});
            }
        });
    }

    @Test
    void storedEntriesAndSessionsAreFound(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("backup");
        try (InputStream backup = new GZIPInputStream(StoredValuesTest.class.getResourceAsStream(FIXTURE))) {
            Files.copy(backup, file);
        }
        try (Pgas pgas = Contexts.embedded();
                FileChannel channel = FileChannel.open(file)) {
            Restore.run((Cluster) pgas, CheckedBackup.read(channel, FIXTURE, _ -> {}), _ -> {});
            application(pgas).run(context -> {
                entries().forEach((key, value) -> {
                    Cache.ValueWrapper found = cache(context, "values").get(key);
                    assertNotNull(found, key::toString);
                    assertEquals(value, found.get());
                });
                assertEquals(5L, cache(context, "coded").get("key", Long.class));

                Map<String, Session> found = sessions(context).findByPrincipalName(PRINCIPAL);
                assertEquals(1, found.size());
                Session session =
                        sessions(context).findById(found.keySet().iterator().next());
                assertEquals(ORDER, session.getAttribute("order"));
                assertEquals(ACCESSED, session.getLastAccessedTime());
                assertEquals(Duration.ZERO, session.getMaxInactiveInterval());
            });
        }
    }

    /** Has a key of each spelling, and a value of each encoding. */
    private static Map<Object, Object> entries() {
        Map<Object, Object> entries = new LinkedHashMap<>();
        entries.put("it's", null);
        entries.put(1, "text");
        entries.put(1L, ORDER);
        entries.put(ORDER, new Price(new BigDecimal("1.50")));
        entries.put(new SimpleKey("a", null, new byte[] {1, -1}, new int[] {2}), new ArrayList<>(List.of(ORDER)));
        entries.put(Map.of(new UUID(1, 2), Set.of('b', 'a')), Map.of(1, Optional.empty()));
        entries.put(LocalDate.of(2021, 7, 8), ACCESSED);
        entries.put(Date.from(ACCESSED), DayOfWeek.FRIDAY);
        return entries;
    }

    private static WebApplicationContextRunner application(Pgas pgas) {
        return Contexts.application()
                .withBean(Pgas.class, () -> pgas)
                .withBean(CacheCodec.class, () -> new CacheCodec("coded", Codec.LONG));
    }

    private static Cache cache(ApplicationContext context, String name) {
        return context.getBean(CacheManager.class).getCache(name);
    }

    @SuppressWarnings("unchecked") // The starter's repository is one of plain sessions.
    private static FindByIndexNameSessionRepository<Session> sessions(ApplicationContext context) {
        return context.getBean(FindByIndexNameSessionRepository.class);
    }
}

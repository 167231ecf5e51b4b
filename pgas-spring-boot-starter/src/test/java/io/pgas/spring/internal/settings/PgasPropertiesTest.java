package io.pgas.spring.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.json.JsonMapper;

class PgasPropertiesTest {
    private final Map<String, Object> variables = new HashMap<>();

    @Test
    void variablesOverrideTheFileAndThoseOfKubernetesAreIgnored() throws IOException {
        variables.putAll(Map.of(
                "PGAS_HEAP_LIMIT", "2g",
                "PGAS_SEEDS", "",
                "PGAS_PORT", "udp://10.0.0.1:7000",
                "PGAS_PORT_7000_UDP_ADDR", "10.0.0.1",
                "PGAS_CACHE_SERVICE_HOST", "10.0.0.1",
                "PGAS_JAVA_OPTS", "-Xmx1g",
                "PGAS_CACHE_CACHES_USERBYID_EXPIREAFTERWRITE", "5s"));
        PgasProperties properties = properties("""
                \uFEFFpgas.rank=client\s
                pgas.seeds=127.0.0.1:7000, 127.0.0.1:7001
                pgas.heapLimit=${overridden}
                pgas.timeout=PT2S
                pgas.cluster=${name:shop}
                pgas.cache.defaults.maximum-bytes=8MB
                pgas.cache.defaults.expire-after-access=1h
                pgas.cache.caches.user-by-id.expire-after-write=1m
                pgas.cache.caches[a.b].expire-after-access=never
                """);
        Settings settings = properties.settings();
        assertTrue(settings.isClient());
        assertEquals(2, settings.seeds().size());
        assertEquals(2L << 30, settings.heapLimit());
        assertEquals(Duration.ofSeconds(2), settings.timeout());
        assertEquals("shop", settings.cluster());
        assertEquals(
                new CacheLimits(Duration.ofSeconds(5), Duration.ofHours(1), 8L << 20), properties.limits("userById"));
        assertEquals(new CacheLimits(null, null, 8L << 20), properties.limits("a.b"));
    }

    @Test
    void yamlHasListsAndMustQuoteNamesThatLookLikeNumbers() throws IOException {
        Settings settings = yaml("""
                pgas:
                  rank: client
                  cluster: "1.10"
                  seeds: [127.0.0.1:7001, 127.0.0.1:7000]
                  cache:
                """).settings();
        assertEquals("1.10", settings.cluster());
        assertEquals(7000, settings.seeds().get(1).port());
        assertThatThrownBy(() -> yaml("pgas.cluster: 1.10").settings())
                .hasMessageContainingAll("pgas.cluster", "quotes");
    }

    @Test
    void theLibrarysOwnFileLiesBeneath(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("pgas.properties"), "pgas.cluster=file\npgas.mtu=8192");
        Settings settings =
                properties("pgas.cluster=spring\npgas.config-file=" + file).settings();
        assertEquals("spring", settings.cluster());
        assertEquals(8192, settings.mtu());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pgas.sedes=a:1                                | pgas.sedes
            pgas.cache.caches.a.ttl=5m                    | pgas.cache.caches.a.ttl
            pgas.cache.caches.a=5m                        | pgas.cache.caches.a
            pgas.cache.caches.a.expire-after-write=600    | with its unit
            pgas.cache.defaults.expire-after-access=-5s   | pgas.cache.defaults.expire-after-access
            pgas.cache.defaults.maximum-bytes=1.5GB       | pgas.cache.defaults.maximum-bytes
            pgas.cache.defaults.maximum-bytes=1000        | from 1MB
            pgas.cache.enabled=ture                       | pgas.cache.enabled
            pgas.allowed-packages=com.example.*           | pgas.allowed-packages
            pgas.rank=clinet                              | client, or a number
            pgas.timeout=30                               | with its unit
            pgas.transport=udp                            | pgas.transport is 'udp'
            pgas.seeds=a:1,b:2                            | set pgas.rank=client
            pgas.cluster=${unset}                         | placeholders
            pgas.session.name="shop"                      | without quotes
            pgas.dir=/data # on the disk                  | comment
            pgas.dir=/données                             | ISO 8859-1
            """)
    void aMistakeIsNamed(String line, String message) {
        assertThatThrownBy(() -> properties(line).settings())
                .isInstanceOf(PgasException.class)
                .hasMessageContaining(message);
    }

    @Test
    void soAreAMisspeltVariableTwoSpellingsAndAnotherEncoding() {
        assertThatThrownBy(() -> properties("pgas.heap-limit=1g\npgas.heapLimit=2g"))
                .hasMessageContaining("given once");
        assertThatThrownBy(() -> load(new PropertiesPropertySourceLoader(), "pgas.rank=client".getBytes(UTF_16)))
                .hasMessageContaining("UTF-16");
        variables.put("PGAS_SEDES", "a:1");
        assertThatThrownBy(() -> properties("")).hasMessageContaining("PGAS_SEDES");
    }

    @Test
    void theMetadataDescribesEveryProperty() throws IOException {
        Set<String> expected = new TreeSet<>(PgasProperties.NAMES);
        expected.addAll(Set.of("pgas.cache.caches", "management.health.pgas.enabled"));
        try (InputStream metadata =
                Files.newInputStream(Path.of("src/main/resources/META-INF/spring-configuration-metadata.json"))) {
            assertEquals(
                    expected,
                    new TreeSet<>(new JsonMapper()
                            .readTree(metadata)
                            .get("properties")
                            .findValuesAsString("name")));
        }
    }

    private PgasProperties properties(String text) throws IOException {
        return load(new PropertiesPropertySourceLoader(), text.getBytes(UTF_8));
    }

    private PgasProperties yaml(String text) throws IOException {
        return load(new YamlPropertySourceLoader(), text.getBytes(UTF_8));
    }

    private PgasProperties load(PropertySourceLoader loader, byte[] file) throws IOException {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.getPropertySources().addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        loader.load("the file", new ByteArrayResource(file)).forEach(environment.getPropertySources()::addLast);
        return new PgasProperties(environment);
    }
}

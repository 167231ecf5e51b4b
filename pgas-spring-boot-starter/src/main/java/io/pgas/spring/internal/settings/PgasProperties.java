package io.pgas.spring.internal.settings;

import io.pgas.PgasException;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.runtime.Startup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/**
 * The meaning of the {@code pgas.*} properties. Those of the library go through its own parser, so that they take what its variables
 * and its settings file take. {@code META-INF/spring-configuration-metadata.json} describes them all to editors.
 */
public final class PgasProperties {
    public static final String CACHE_ENABLED = "pgas.cache.enabled";
    public static final String SESSION_ENABLED = "pgas.session.enabled";

    private static final String ALLOWED_PACKAGES = "pgas.allowed-packages";
    private static final String CACHE_PREFIX = "pgas.cache.prefix";
    private static final String SESSION_NAME = "pgas.session.name";
    private static final String DEFAULTS = "pgas.cache.defaults.";
    private static final String AFTER_WRITE = "expire-after-write";
    private static final String AFTER_ACCESS = "expire-after-access";
    private static final String MAXIMUM_BYTES = "maximum-bytes";
    private static final String NEVER = "never";

    private static final List<String> VARIABLES = Stream.concat(
                    Arrays.stream(Setting.values()).map(Setting::variable), Stream.of(Setting.FILE_VARIABLE))
            .toList();

    /** The properties with a fixed name. */
    public static final List<String> NAMES = Stream.concat(
                    VARIABLES.stream().map(PgasProperties::nameOf),
                    Stream.of(
                            ALLOWED_PACKAGES,
                            CACHE_ENABLED,
                            CACHE_PREFIX,
                            DEFAULTS + AFTER_WRITE,
                            DEFAULTS + AFTER_ACCESS,
                            DEFAULTS + MAXIMUM_BYTES,
                            SESSION_ENABLED,
                            SESSION_NAME))
            .toList();

    private static final Pattern OF_A_CACHE =
            Pattern.compile("pgascachecaches(.+)(expireafterwrite|expireafteraccess|maximumbytes)");
    private static final Pattern VARIABLE = Pattern.compile("PGAS_[A-Z_]*[A-Z]");
    private static final Pattern PACKAGE = Pattern.compile(
            "\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*(\\.\\p{javaJavaIdentifierPart}+)*");

    private final GivenProperties given;
    private final Map<String, String> otherVariables = new HashMap<>();

    /**
     * Reads the properties, and checks those of the starter, used or not.
     *
     * @throws PgasException naming a property that is unknown or malformed
     */
    public PgasProperties(ConfigurableEnvironment environment) {
        given = new GivenProperties(environment, NAMES, OF_A_CACHE.asMatchPredicate());
        environment.getSystemEnvironment().forEach((name, value) -> {
            if (!name.startsWith("PGAS_")) {
                otherVariables.put(name, value.toString());
            }
        });
        limits("");
        configuredCaches().keySet().forEach(this::limits);
        isEnabled(CACHE_ENABLED);
        isEnabled(SESSION_ENABLED);
        allowedPackages();
        cachePrefix();
        sessionName();
    }

    /**
     * Returns the library's settings. Beneath the properties lie the file that {@code pgas.config-file} names, and what a launcher says.
     *
     * @throws PgasException naming the property that is wrong
     */
    public Settings settings() {
        Map<String, String> variables = new HashMap<>(otherVariables);
        for (String variable : VARIABLES) {
            Property property = given.get(variable);
            if (property != null) {
                variables.put(variable, inTheLibrarysSyntax(variable, property));
            }
        }
        try {
            return SettingsParser.parse(Setting.fromEnvironment(variables));
        } catch (PgasException refused) {
            throw inOurTerms(refused);
        }
    }

    /** Rewords an error of the library, which names variables, so that it names properties and where they were given. */
    public PgasException inOurTerms(PgasException error) {
        List<String> origins = new ArrayList<>();
        String message = VARIABLE.matcher(String.valueOf(error.getMessage())).replaceAll(found -> {
            Property property = given.get(found.group());
            if (property != null) {
                origins.add(property.name() + " is from " + property.origin());
            }
            return VARIABLES.contains(found.group()) ? nameOf(found.group()) : found.group();
        });
        return new PgasException(origins.isEmpty() ? message : message + " (" + origins.getFirst() + ")", error);
    }

    /** Tells whether {@link #CACHE_ENABLED} or {@link #SESSION_ENABLED} is true, as it is by default. */
    public static boolean isEnabled(Environment environment, String name) {
        return new PgasProperties((ConfigurableEnvironment) environment).isEnabled(name);
    }

    private boolean isEnabled(String name) {
        Property property = given.get(name);
        return property == null || property.asBoolean();
    }

    public List<String> allowedPackages() {
        Property property = given.get(ALLOWED_PACKAGES);
        if (property != null && !property.asList().stream().allMatch(PACKAGE.asMatchPredicate())) {
            throw property.refuse("names of packages or classes, without wildcards, such as com.example.model");
        }
        return property == null ? List.of() : property.asList();
    }

    /** Returns where this process keeps its heap, if it has one. */
    public Path directory() {
        return Path.of(name("pgas.dir", Startup.DEFAULT_DIRECTORY.toString()));
    }

    public String cachePrefix() {
        return name(CACHE_PREFIX, "cache/");
    }

    public String sessionName() {
        return name(SESSION_NAME, "sessions");
    }

    /** Returns a cache's limits. Its name is matched by its letters and digits alone, since a variable can spell no more. */
    public CacheLimits limits(String cache) {
        Property bytes = ofCache(cache, MAXIMUM_BYTES);
        return new CacheLimits(
                lifetime(ofCache(cache, AFTER_WRITE)),
                lifetime(ofCache(cache, AFTER_ACCESS)),
                bytes == null ? null : bytes.asBytes(1 << 20, "1MB"));
    }

    /** Refuses the limits of a cache that is none of these. */
    public void requireOnly(Collection<String> caches) {
        List<String> keys = caches.stream().map(GivenProperties::key).toList();
        configuredCaches().forEach((cache, property) -> {
            if (!keys.contains(cache)) {
                throw property.refuse("for one of spring.cache.cache-names, which are " + caches);
            }
        });
    }

    private Map<String, Property> configuredCaches() {
        Map<String, Property> caches = new HashMap<>();
        given.byKey().forEach((key, property) -> {
            Matcher cache = OF_A_CACHE.matcher(key);
            if (cache.matches()) {
                caches.put(cache.group(1), property);
            }
        });
        return caches;
    }

    private @Nullable Property ofCache(String cache, String option) {
        Property own = given.get("pgas.cache.caches." + cache + "." + option);
        return own == null ? given.get(DEFAULTS + option) : own;
    }

    private String name(String name, String fallback) {
        Property property = given.get(name);
        return property == null ? fallback : property.asName();
    }

    private static @Nullable Duration lifetime(@Nullable Property property) {
        return property == null || property.text().equalsIgnoreCase(NEVER) ? null : property.asDuration();
    }

    private static String inTheLibrarysSyntax(String variable, Property property) {
        return switch (variable) {
            case "PGAS_RANK" -> {
                // The library would first ask for a size.
                if (!property.text().matches("(?i)client|\\d+")) {
                    throw property.refuse("client, or a number");
                }
                yield property.text();
            }
            case "PGAS_TIMEOUT" -> property.asDuration().toMillis() + "ms";
            case "PGAS_HEAP_LIMIT" -> Long.toString(property.asBytes(1 << 20, "1MB"));
            case "PGAS_CLUSTER", "PGAS_DIR", "PGAS_SECRET_FILE", "PGAS_BIND", "PGAS_ADVERTISE" -> property.asName();
            default -> property.text();
        };
    }

    private static String nameOf(String variable) {
        return "pgas."
                + variable.substring("PGAS_".length()).toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

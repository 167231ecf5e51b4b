package io.pgas.spring.internal.settings;

import io.pgas.PgasException;
import io.pgas.internal.config.Setting;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The properties under {@code pgas}, each from the first source that has it.
 *
 * <p>Spring's binder cannot do this job. It passes over unknown names among variables and system properties, so a misspelt one
 * would start an empty embedded cluster. And it lets an empty variable hide a file's value, where pgas takes it for unset.
 */
final class GivenProperties {
    /** Spring leaves a byte order mark at the start of a file's first name. */
    private static final Pattern OURS = Pattern.compile("(?is)[^a-z]*pgas(?![a-z0-9-]).*");

    private static final Pattern ELEMENT = Pattern.compile("(.*?)(?:\\[\\d+]|_\\d+_?)");
    private static final Pattern LIST = Pattern.compile("pgas(seeds|allowedpackages|acceptloss)");

    /** YAML gives a heading with nothing under it an empty value. */
    private static final Pattern HEADING = Pattern.compile("pgas(cache|cachedefaults|cachecaches.*|session)?");

    private final Collection<String> names;
    private final Predicate<String> known;
    private final Map<String, Property> byKey = new LinkedHashMap<>();

    /**
     * Reads them all.
     *
     * @param names the properties with a fixed name
     * @param alsoKnown accepts the {@linkplain #key keys} of the others
     * @throws PgasException if one is unknown, or is given twice in one source
     */
    GivenProperties(ConfigurableEnvironment environment, Collection<String> names, Predicate<String> alsoKnown) {
        this.names = names;
        this.known = alsoKnown.or(names.stream().map(GivenProperties::key).toList()::contains);
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (!ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)) {
                Map<String, Property> found = new HashMap<>();
                if (source instanceof EnumerablePropertySource<?> listed) {
                    for (String name : listed.getPropertyNames()) {
                        if (OURS.matcher(name.replace("\0", "")).matches()) {
                            add(found, source, name);
                        }
                    }
                }
                askFor(found, source);
                found.forEach(byKey::putIfAbsent);
            }
        }
        byKey.replaceAll((_, property) -> property.resolved(environment));
        byKey.values().removeIf(property -> property.text().isEmpty());
    }

    /** Returns what all spellings of a name have in common: its letters and digits, in lower case. */
    static String key(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    }

    @Nullable
    Property get(String name) {
        return byKey.get(key(name));
    }

    Map<String, Property> byKey() {
        return byKey;
    }

    private void add(Map<String, Property> found, PropertySource<?> source, String name) {
        Object value = source.getProperty(name);
        boolean blank = value == null || value.toString().isBlank();
        boolean variable = source instanceof SystemEnvironmentPropertySource;
        Origin origin = OriginLookup.getOrigin(source, name);
        String where = origin == null || variable ? source.getName() : origin.toString();
        if (name.contains("\0")) {
            throw new PgasException("the pgas properties in " + source.getName() + " are in UTF-16, which Spring cannot"
                    + " read; save the file as UTF-8");
        }
        String plain = name.replaceFirst("^[^a-zA-Z\\[]+", "");
        Matcher element = ELEMENT.matcher(plain);
        boolean listed =
                element.matches() && LIST.matcher(key(element.group(1))).matches();
        String key = key(listed ? element.group(1) : plain);
        if (blank && (variable || (HEADING.matcher(key).matches() && !known.test(key) && !plain.startsWith("[")))) {
            return;
        }
        if (!known.test(key)) {
            if (variable && isForeign(name)) {
                return;
            }
            throw new PgasException(plain + " (" + where + ") is not a property of pgas; remove it, or use one of "
                    + names + ", or pgas.cache.caches.NAME with an ending that pgas.cache.defaults takes");
        }
        found.merge(key, property(plain, value, where), (first, second) -> {
            if (listed && !first.name().equals(second.name())) {
                // Variables come in no order, and the order of the seeds matters.
                if (variable) {
                    throw second.refuse("part of one variable, with commas between the elements");
                }
                return new Property(element.group(1), first.text() + "," + second.text(), true, first.origin());
            }
            if (!first.text().equals(second.text())) {
                throw second.refuse("given once, and " + first.name() + " is '" + first.text() + "'");
            }
            return first;
        });
    }

    /** Some sources cannot list their names, and the variables may have a prefix of the application's. */
    private void askFor(Map<String, Property> found, PropertySource<?> source) {
        ConfigurationPropertySource relaxed = ConfigurationPropertySource.from(source);
        if (relaxed == null) {
            return;
        }
        for (String name : names) {
            ConfigurationProperty given = relaxed.getConfigurationProperty(ConfigurationPropertyName.of(name));
            if (given != null && !given.getValue().toString().isBlank()) {
                found.computeIfAbsent(key(name), _ -> property(name, given.getValue(), source.getName()));
            }
        }
    }

    private static Property property(String name, @Nullable Object value, String origin) {
        String text = value == null ? "" : value.toString();
        boolean quoted = !(value instanceof Number || value instanceof Boolean);
        return new Property(name, text, quoted, origin);
    }

    /** The library knows which variables belong to its launcher or to Kubernetes, and refuses the rest. */
    private static boolean isForeign(String variable) {
        try {
            return Setting.givenIn(Map.of(variable.toUpperCase(Locale.ROOT).replace('.', '_'), "set"))
                    .isEmpty();
        } catch (PgasException unknown) {
            return false;
        }
    }
}

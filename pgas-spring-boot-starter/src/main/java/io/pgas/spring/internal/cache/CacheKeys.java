package io.pgas.spring.internal.cache;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ReflectionUtils;

/**
 * Spells a cache's key as text that is the same in every process, and differs for keys that differ. Neither {@code toString} nor
 * serialization would do: the first confuses {@code ("a,b", "c")} with {@code ("a", "b,c")}, and the second tells equal sets apart.
 * The text is never parsed.
 */
final class CacheKeys {
    private static final int DEEPEST = 32;

    /** Their text is all that there is to them. */
    private static final List<Class<?>> PRINTED = List.of(
            Boolean.class,
            Character.class,
            Number.class,
            UUID.class,
            TemporalAccessor.class,
            TemporalAmount.class,
            ZoneId.class,
            Locale.class,
            Currency.class,
            Charset.class,
            URI.class,
            File.class,
            Path.class,
            Class.class,
            Method.class);

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            Method equals = Objects.requireNonNull(ReflectionUtils.findMethod(type, "equals", Object.class));
            List<Field> fields = new ArrayList<>();
            ReflectionUtils.doWithFields(
                    type, fields::add, field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
            if (equals.getDeclaringClass() == Object.class
                    || type.getName().startsWith("java.")
                    || !fields.stream().allMatch(Field::trySetAccessible)) {
                throw unfit(type, "has no equals, or no fields that can be read");
            }
            fields.sort(Comparator.comparing(Field::getName));
            return fields;
        }
    };

    private CacheKeys() {}

    static String of(Object key) {
        return spell(key, 0);
    }

    private static String spell(@Nullable Object key, int depth) {
        if (key != null && depth > DEEPEST) {
            throw unfit(key.getClass(), "contains itself, or is nested too deeply");
        }
        return switch (key) {
            case null -> "null";
            case String text -> quote(text);
            case Integer number -> number.toString();
            case Long number -> number + "L";
            case Enum<?> constant -> constant.getDeclaringClass().getName() + "." + constant.name();
            case byte[] bytes -> "0x" + HexFormat.of().formatHex(bytes);
            // A Timestamp has nanoseconds, and its text depends on the JVM's zone.
            case Date date -> "Date(" + instantOf(date) + ")";
            case Optional<?> optional -> "Optional(" + spell(optional.orElse(null), depth + 1) + ")";
            case List<?> list -> spellAll(list.stream(), depth).collect(joining(",", "[", "]"));
            case Set<?> set -> spellAll(set.stream(), depth).sorted().collect(joining(",", "{", "}"));
            case Map<?, ?> map -> "Map" + spell(map.entrySet(), depth);
            case Map.Entry<?, ?> entry ->
                "(" + spell(entry.getKey(), depth + 1) + "=" + spell(entry.getValue(), depth + 1) + ")";
            default -> spellOther(key, depth);
        };
    }

    private static String spellOther(Object key, int depth) {
        Class<?> type = key.getClass();
        if (type.isArray()) {
            Stream<?> elements = IntStream.range(0, Array.getLength(key)).mapToObj(index -> Array.get(key, index));
            return spellAll(elements, depth).collect(joining(",", "(", ")"));
        }
        if (type.getModule() == Object.class.getModule() && PRINTED.stream().anyMatch(kind -> kind.isInstance(key))) {
            return type.getSimpleName() + quote(key.toString());
        }
        List<Field> fields = FIELDS.get(type);
        // The parameters of a method. Spring's own names are left out, so that an upgrade of it changes no key.
        if (type == SimpleKey.class) {
            return spellAll(fields.stream().map(field -> ReflectionUtils.getField(field, key)), depth)
                    .collect(joining(",", "Key", ""));
        }
        return fields.stream()
                .map(field -> field.getName() + "=" + spell(ReflectionUtils.getField(field, key), depth + 1))
                .collect(joining(",", type.getName() + "(", ")"));
    }

    private static Stream<String> spellAll(Stream<?> parts, int depth) {
        return parts.map(part -> spell(part, depth + 1));
    }

    @SuppressWarnings("JavaUtilDate") // The application chose it.
    private static String instantOf(Date date) {
        return date.getTime() + (date instanceof java.sql.Timestamp exact ? "." + exact.getNanos() : "");
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    private static IllegalArgumentException unfit(Class<?> type, String problem) {
        return new IllegalArgumentException(type.getName() + " cannot be part of a cache's key, since it " + problem
                + "; use a record, or choose the key, as in @Cacheable(key = \"#order.id\")");
    }
}

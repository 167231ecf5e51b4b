package io.pgas.jackson;

import io.pgas.collections.Codec;
import io.pgas.jackson.internal.JsonCodec;
import java.util.function.Consumer;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * Codecs that store values as JSON, so that old and new versions of an application read each other's entries.
 *
 * <p><b>Versions.</b> The id is {@code json:} and the name that you give, whatever the class looks like. A reader skips
 * the properties that it does not know, and gives those that are missing their default: null, zero or what the class
 * sets. A version that writes a value back drops the properties that it skipped. An unknown enum constant is read as
 * the one marked {@code @JsonEnumDefaultValue}, and refused if there is none.
 *
 * <p><b>Equality.</b> These codecs are not {@linkplain Codec#isCanonical canonical}: collections compare the decoded
 * values, and a map refuses them for its keys.
 *
 * <p><b>Classes.</b> No class is loaded because the data names it. Default typing is off, and type ids that are class
 * names are refused, as are properties and keys of type {@link Class}. Name subtypes with
 * {@code @JsonTypeInfo(use = NAME)}. Deserializers and type resolvers of your own must keep this promise themselves.
 *
 * <p><b>Failure.</b> Encoding reads its result back, so that nothing is stored which its own writer cannot read. It and
 * decoding fail with {@link IllegalArgumentException}. On the module path, open your classes' package to
 * {@code tools.jackson.databind}.
 *
 * <p>A codec is thread-safe and costly to make, so keep it.
 */
public final class JacksonCodecs {
    private JacksonCodecs() {}

    /**
     * Returns a codec for a class that has no type parameters.
     *
     * @param name names the data in the id; keep it for as long as versions are to read each other's entries
     * @throws IllegalArgumentException if the name is blank, or the class is primitive, generic, or found to be unfit
     */
    public static <T> Codec<T> of(String name, Class<T> type) {
        if (type.getTypeParameters().length > 0) {
            throw new IllegalArgumentException(type.getName() + " is generic, and its class does not say what it holds:"
                    + " pass a TypeReference, as in new TypeReference<List<Order>>() {}");
        }
        return new JsonCodec<>(name, type, builder -> {});
    }

    /**
     * Returns a codec for a generic type, such as {@code new TypeReference<List<Order>>() {}}.
     *
     * @param name as for {@link #of(String, Class)}
     * @throws IllegalArgumentException if the name is blank, or the type is found to be unfit
     */
    public static <T> Codec<T> of(String name, TypeReference<T> type) {
        return of(name, type, builder -> {});
    }

    /**
     * Returns a codec for any type, with your own modules, mix-ins or features.
     *
     * @param name as for {@link #of(String, Class)}
     * @param settings runs once, and may override every default but those that keep the data from naming classes
     * @throws IllegalArgumentException if the name is blank, or the type is found to be unfit
     */
    public static <T> Codec<T> of(String name, TypeReference<T> type, Consumer<? super JsonMapper.Builder> settings) {
        return new JsonCodec<>(name, type.getType(), settings);
    }
}

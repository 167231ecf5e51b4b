package io.pgas.jackson.internal;

import io.pgas.collections.Codec;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** A value as one JSON document in UTF-8, with nothing around it. That and the id are a stored format. */
public final class JsonCodec<T> implements Codec<T> {
    private static final String MAKE_READABLE = "give each class a constructor that Jackson can call, and each abstract"
            + " type @JsonTypeInfo(use = NAME); on the module path, open their package to tools.jackson.databind";

    private final String id;
    private final JavaType type;
    private final ObjectReader reader;
    private final ObjectWriter writer;

    public JsonCodec(String name, Type declared, Consumer<? super JsonMapper.Builder> settings) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("a JSON codec's name cannot be blank: name the data, as in \"order\"");
        }
        if (declared instanceof TypeVariable<?>) {
            throw new IllegalArgumentException("the type variable " + declared
                    + " is unknown at run time: make the TypeReference where the type is written out");
        }
        JsonMapper.Builder builder = defaults();
        settings.accept(builder);
        JsonMapper mapper = ClassNameGuard.install(builder).build();
        this.id = "json:" + name;
        this.type = mapper.constructType(declared);
        if (type.isPrimitive()) {
            throw new IllegalArgumentException(
                    "no object is of type " + declared + ": give the codec " + id + " its box");
        }
        try {
            this.reader = mapper.readerFor(type);
            this.writer = mapper.writerFor(type);
            // Makes Jackson build the deserializers, so that most unfit types fail here and not at their first use.
            var _ = reader.readValue("null");
        } catch (JacksonException e) {
            throw refusal("cannot be made for", e, MAKE_READABLE);
        }
    }

    private static JsonMapper.Builder defaults() {
        return JsonMapper.builder()
                // What another version has added or lacks.
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .enable(EnumFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
                // By name: toString is for people, and changes.
                .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
                // A time comes back equal, with its offset and its zone.
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                // Two readings of one entry then encode alike, even if a set's elements hash by identity.
                .addModule(
                        new SimpleModule("pgas-ordered-sets").addAbstractTypeMapping(Set.class, LinkedHashSet.class));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    @SuppressWarnings("unchecked") // The erasure of T.
    public Class<? super T> type() {
        return (Class<? super T>) type.getRawClass();
    }

    @Override
    public boolean isCanonical() {
        return false;
    }

    @Override
    public byte[] encode(T value) {
        byte[] bytes;
        try {
            bytes = writer.writeValueAsBytes(value);
        } catch (JacksonException | ClassCastException e) {
            throw refusal("cannot write this", e, "pass a value of that type that does not contain itself");
        }
        var _ = read(bytes, "would not be able to read back this", MAKE_READABLE);
        return bytes;
    }

    @Override
    public T decode(byte[] bytes) {
        return read(
                bytes,
                "cannot read these bytes as",
                "unless they are damaged, another version wrote them: keep each property's type, and deploy the"
                        + " readers of a new subtype or constant before its writers");
    }

    private T read(byte[] bytes, String problem, String remedy) {
        T value;
        try {
            value = reader.readValue(bytes);
        } catch (JacksonException e) {
            throw refusal(problem, e, remedy);
        }
        if (value == null) {
            throw new IllegalArgumentException("the codec " + id + " " + problem + " " + type.toCanonical()
                    + ": it reads as null, which no collection holds; " + remedy);
        }
        return value;
    }

    private IllegalArgumentException refusal(String problem, RuntimeException cause, String remedy) {
        return new IllegalArgumentException(
                "the codec " + id + " " + problem + " " + type.toCanonical() + ": " + cause.getMessage() + "; "
                        + remedy,
                cause);
    }
}

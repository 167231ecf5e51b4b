package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Derives one record's codec from the declared types of its components. */
public final class RecordCodecs {
    private final Map<Class<?>, Codec<?>> known = new HashMap<>();
    private final Set<Class<?>> enclosing = new HashSet<>();

    public RecordCodecs(List<Codec<?>> usersCodecs) {
        for (Codec<?> codec : usersCodecs) {
            Codec<?> other = known.put(codec.type(), codec);
            if (other != null) {
                throw new IllegalArgumentException("the codecs " + other.id() + " and " + codec.id() + " are both for "
                        + codec.type().getName() + ": pass one of them");
            }
        }
        List<Codec<?>> builtIn = List.of(
                Codec.STRING,
                Codec.BYTES,
                Codec.LONG,
                Codec.INTEGER,
                Codec.SHORT,
                Scalars.ofByte(),
                Scalars.ofCharacter(),
                Codec.BOOLEAN,
                Codec.DOUBLE,
                Codec.FLOAT,
                Codec.BIG_INTEGER,
                Codec.BIG_DECIMAL,
                Codec.UUID);
        builtIn.forEach(codec -> known.putIfAbsent(codec.type(), codec));
    }

    public <R> Codec<R> derive(Class<R> type) {
        if (!type.isRecord()) {
            throw new IllegalArgumentException(type.getName() + " is not a record: use Codec.of");
        }
        if (!enclosing.add(type)) {
            throw new IllegalArgumentException(type.getName() + " contains itself: write its codec with Codec.of");
        }
        List<Codec<Object>> codecs = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            codecs.add(erased(codecOf(component.getGenericType(), component)));
        }
        enclosing.remove(type);
        return new RecordCodec<>(type, codecs);
    }

    private Codec<?> codecOf(Type declared, RecordComponent component) {
        Type raw = declared instanceof ParameterizedType generic ? generic.getRawType() : declared;
        if (raw instanceof Class<?> type) {
            Codec<?> codec = known.get(MethodType.methodType(type).wrap().returnType());
            if (codec != null) {
                return codec;
            }
            if (type.isEnum()) {
                return enumCodec(type);
            }
            if (type.isRecord()) {
                return derive(type);
            }
            if (type == List.class && declared instanceof ParameterizedType list) {
                return listCodec(erased(codecOf(list.getActualTypeArguments()[0], component)));
            }
        }
        throw new IllegalArgumentException("the component " + component.getName() + " of "
                + component.getDeclaringRecord().getName() + " needs a codec for " + declared.getTypeName()
                + ": pass one to Codec.ofRecord");
    }

    private static Codec<List<?>> listCodec(Codec<Object> element) {
        return new FunctionCodec<List<?>>(
                "list<" + element.id() + ">",
                "list<" + Shaped.shapeOf(element) + ">",
                List.class,
                list -> Fields.join(list, index -> element),
                bytes -> Collections.unmodifiableList(Fields.split(bytes, index -> element)));
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The caller has checked that the class is an enum.
    private static Codec<?> enumCodec(Class<?> type) {
        return new EnumCodec(type);
    }

    @SuppressWarnings("unchecked") // It is given only values of the declared type that it was chosen for.
    private static Codec<Object> erased(Codec<?> codec) {
        return (Codec<Object>) codec;
    }
}

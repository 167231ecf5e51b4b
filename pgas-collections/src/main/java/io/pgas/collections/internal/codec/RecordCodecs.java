package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Derives the codec of one record or sealed type from its declaration. No type may contain itself, so the declaration
 * bounds how deep a decoder recurses, whatever the bytes are.
 */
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
        if (!type.isRecord() && !isSealedAndAbstract(type)) {
            throw new IllegalArgumentException(type.getName() + " is not a record, nor sealed and abstract: use "
                    + (type.isEnum() ? "Codec.ofEnum" : "Codec.of"));
        }
        if (!enclosing.add(type)) {
            throw new IllegalArgumentException(
                    type.getName() + " contains itself: write its codec with Codec.of, or use pgas-jackson");
        }
        Codec<R> codec = type.isRecord() ? recordCodec(type) : sealedCodec(type);
        enclosing.remove(type);
        return codec;
    }

    private <R> Codec<R> recordCodec(Class<R> type) {
        List<Codec<Object>> codecs = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            String user = "the component " + component.getName() + " of " + type.getName();
            codecs.add(codecOf(component.getGenericType(), user));
        }
        return new RecordCodec<>(type, codecs);
    }

    private <T> Codec<T> sealedCodec(Class<T> type) {
        SortedMap<String, Codec<Object>> subtypes = new TreeMap<>();
        addSubtypes(type, type, subtypes);
        return new SealedCodec<>(type, subtypes);
    }

    /** Looks through sealed types in between, so that regrouping the subtypes changes neither the id nor the bytes. */
    private void addSubtypes(Class<?> root, Class<?> type, Map<String, Codec<Object>> subtypes) {
        for (Class<?> subtype : type.getPermittedSubclasses()) {
            if (isSealedAndAbstract(subtype) && !known.containsKey(subtype)) {
                addSubtypes(root, subtype, subtypes);
            } else {
                Codec<Object> other =
                        subtypes.put(subtype.getSimpleName(), codecOf(subtype, "the sealed type " + root.getName()));
                if (other != null && !subtype.equals(other.type())) {
                    throw new IllegalArgumentException(subtype.getName() + " and "
                            + other.type().getName() + " are both stored by their simple name in " + root.getName()
                            + ": rename one of them");
                }
            }
        }
    }

    /** Takes what the messages call the place where the type is declared. */
    private Codec<Object> codecOf(Type declared, String user) {
        Type raw = declared instanceof ParameterizedType generic ? generic.getRawType() : declared;
        if (!(raw instanceof Class<?> type)) {
            throw new IllegalArgumentException(user + " has the type " + declared.getTypeName()
                    + ", which names no class: declare a concrete type, or use pgas-jackson");
        }
        Codec<?> codec = known.get(MethodType.methodType(type).wrap().returnType());
        if (codec != null) {
            return erased(codec);
        }
        if (type.isEnum()) {
            return erased(enumCodec(type));
        }
        // Only now, so that a record without such a component does not pay for setting these codecs up.
        if (type.getPackageName().equals("java.time")) {
            for (Codec<?> time : Times.CODECS) {
                if (type.equals(time.type())) {
                    return erased(time);
                }
            }
        }
        if (type.isRecord() || isSealedAndAbstract(type)) {
            return erased(derive(type));
        }
        if (declared instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            if (type == List.class) {
                return erased(Containers.list(codecOf(arguments[0], user)));
            }
            if (type == Optional.class) {
                return erased(Containers.optional(codecOf(arguments[0], user)));
            }
            if (type == Set.class) {
                return erased(Containers.set(keyCodecOf(arguments[0], user)));
            }
            if (type == Map.class) {
                return erased(Containers.map(keyCodecOf(arguments[0], user), codecOf(arguments[1], user)));
            }
        }
        boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        throw new IllegalArgumentException(user + " needs a codec for " + declared.getTypeName()
                + ": pass one to Codec.ofRecord"
                + (container ? ", or declare it as a List, a Set or a Map with its type arguments" : ""));
    }

    private Codec<Object> keyCodecOf(Type declared, String user) {
        return Encodings.requireCanonical(codecOf(declared, user), "a set's elements or a map's keys in " + user);
    }

    /** An enum whose constants have bodies is sealed too, and may be abstract. */
    private static boolean isSealedAndAbstract(Class<?> type) {
        return type.isSealed() && Modifier.isAbstract(type.getModifiers()) && !type.isEnum();
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The caller has checked that the class is an enum.
    private static Codec<?> enumCodec(Class<?> type) {
        return new EnumCodec(type);
    }

    @SuppressWarnings("unchecked") // It is given only values of the declared type that it was chosen for.
    static Codec<Object> erased(Codec<?> codec) {
        return (Codec<Object>) codec;
    }
}

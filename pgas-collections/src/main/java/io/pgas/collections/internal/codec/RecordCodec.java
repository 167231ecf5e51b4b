package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A record as the {@link Fields} of its components. */
final class RecordCodec<R> implements Codec<R>, Shaped {
    private final Class<R> type;
    private final List<Codec<Object>> codecs;
    private final List<Method> accessors;
    private final Constructor<R> constructor;
    private final String id;
    private final boolean canonical;

    /** Takes one codec for each component, in order. */
    RecordCodec(Class<R> type, List<Codec<Object>> codecs) {
        RecordComponent[] components = type.getRecordComponents();
        this.type = type;
        this.codecs = codecs;
        this.accessors = Arrays.stream(components)
                .map(component -> opened(component.getAccessor()))
                .toList();
        try {
            this.constructor = opened(type.getDeclaredConstructor(
                    Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new)));
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type.getName() + " has no canonical constructor", e);
        }
        this.id = ShapeIds.of("record", type, members(Codec::id));
        this.canonical = codecs.stream().allMatch(Codec::isCanonical);
    }

    @Override
    public String shape() {
        return ShapeIds.inFull("record", type, members(Shaped::shapeOf));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Class<R> type() {
        return type;
    }

    @Override
    public boolean isCanonical() {
        return canonical;
    }

    @Override
    public byte[] encode(R value) {
        List<@Nullable Object> components = new ArrayList<>(accessors.size());
        try {
            for (Method accessor : accessors) {
                components.add(accessor.invoke(value));
            }
        } catch (ReflectiveOperationException e) {
            throw refusal("be read", e);
        }
        return Fields.join(components, codecs::get);
    }

    @Override
    public R decode(byte[] bytes) {
        List<@Nullable Object> components = Fields.split(bytes, codecs.size(), codecs::get);
        Fields.requireWellFormed(components.size() == codecs.size());
        try {
            return constructor.newInstance(components.toArray());
        } catch (ReflectiveOperationException e) {
            throw refusal("be built from its stored components", e);
        }
    }

    private IllegalArgumentException refusal(String action, ReflectiveOperationException failure) {
        Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        return new IllegalArgumentException(type.getName() + " cannot " + action + ": " + cause, cause);
    }

    private List<String> members(Function<Codec<?>, String> naming) {
        RecordComponent[] components = type.getRecordComponents();
        return IntStream.range(0, components.length)
                .mapToObj(index -> describe(components[index], naming.apply(codecs.get(index))))
                .toList();
    }

    /** A primitive is marked, because it cannot take the nulls that its box may have stored. */
    private static String describe(RecordComponent component, String codec) {
        return component.getName() + ": " + codec + (component.getType().isPrimitive() ? "!" : "");
    }

    private static <M extends Executable> M opened(M member) {
        if (!member.trySetAccessible()) {
            Class<?> type = member.getDeclaringClass();
            throw new IllegalArgumentException(type.getName() + " is closed to this library: add \"opens "
                    + type.getPackageName() + " to io.pgas.collections;\" to its module");
        }
        return member;
    }
}

package io.pgas.spring.internal.value;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands in a stream for an object that is not {@link Serializable}: a record, an {@link Optional}, or an instance of a class with a
 * constructor that takes nothing. Fields are matched by name, so a version may add and remove them.
 *
 * <p>This class's name and fields are part of the stored format.
 */
final class Fields implements Serializable {
    private static final long serialVersionUID = 1;

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return Shape.of(type);
        }
    };

    /** A stream holds an array once, however many objects share it, so they all share the names. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Shape(Constructor<?> constructor, Map<String, Field> fields, String[] names) {
        static Shape of(Class<?> type) {
            Map<String, Field> fields = new LinkedHashMap<>();
            try {
                Constructor<?> constructor = type.getDeclaredConstructor(
                        type.isRecord()
                                ? Arrays.stream(type.getRecordComponents())
                                        .map(RecordComponent::getType)
                                        .toArray(Class<?>[]::new)
                                : new Class<?>[0]);
                boolean open = constructor.trySetAccessible() && !type.getName().startsWith("java.");
                for (Field field : stateOf(type)) {
                    open &= field.trySetAccessible() && fields.put(field.getName(), field) == null;
                }
                if (open) {
                    return new Shape(constructor, fields, fields.keySet().toArray(String[]::new));
                }
            } catch (NoSuchMethodException | NoSuchFieldException unfit) {
                // Refused below.
            }
            throw new IllegalArgumentException(
                    type.getName() + " cannot be rebuilt from its fields; make it a record or"
                            + " Serializable, give it a constructor without parameters, or mark the field that holds it transient");
        }

        private static List<Field> stateOf(Class<?> type) throws NoSuchFieldException {
            List<Field> state = new ArrayList<>();
            if (type.isRecord()) {
                for (RecordComponent component : type.getRecordComponents()) {
                    state.add(type.getDeclaredField(component.getName()));
                }
                return state;
            }
            for (Class<?> level = type; level != null; level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                        state.add(field);
                    }
                }
            }
            return state;
        }
    }

    private final String type;
    private final String[] names;

    @SuppressWarnings("serial") // The stream replaces the elements that are not Serializable.
    private final @Nullable Object[] values;

    private Fields(String type, String[] names, @Nullable Object[] values) {
        this.type = type;
        this.names = names;
        this.values = values;
    }

    static Fields of(Object object) throws IllegalAccessException {
        if (object instanceof Optional<?> optional) {
            return new Fields(Optional.class.getName(), new String[0], new @Nullable Object[] {optional.orElse(null)});
        }
        Shape shape = SHAPES.get(object.getClass());
        @Nullable Object[] values = new Object[shape.names.length];
        int index = 0;
        for (Field field : shape.fields.values()) {
            values[index++] = field.get(object);
        }
        return new Fields(object.getClass().getName(), shape.names, values);
    }

    Object rebuild(AllowedClasses allowed) throws ReflectiveOperationException {
        if (type.equals(Optional.class.getName())) {
            return Optional.ofNullable(values[0]);
        }
        Class<?> target = allowed.load(type);
        Shape shape = SHAPES.get(target);
        if (target.isRecord()) {
            Class<?>[] parameters = shape.constructor.getParameterTypes();
            @Nullable Object[] arguments = new Object[parameters.length];
            for (int index = 0; index < arguments.length; index++) {
                int stored = Arrays.asList(names).indexOf(shape.names[index]);
                arguments[index] = stored >= 0 ? values[stored] : Array.get(Array.newInstance(parameters[index], 1), 0);
            }
            return shape.constructor.newInstance(arguments);
        }
        Object object = shape.constructor.newInstance();
        for (int index = 0; index < names.length; index++) {
            Field field = shape.fields.get(names[index]);
            if (field != null) {
                field.set(object, values[index]);
            }
        }
        return object;
    }
}

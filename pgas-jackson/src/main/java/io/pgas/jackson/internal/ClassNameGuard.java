package io.pgas.jackson.internal;

import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/**
 * Closes the ways in which Jackson loads a class by a name in the data: default typing, type ids that are class names,
 * and values or keys of type {@link Class} or {@link JavaType}. Each is refused when its deserializer is built, before
 * a name is read.
 */
final class ClassNameGuard {
    private ClassNameGuard() {}

    static JsonMapper.Builder install(JsonMapper.Builder builder) {
        return builder.deactivateDefaultTyping()
                .polymorphicTypeValidator(new NoClassIds())
                .addModule(new SimpleModule("pgas-class-name-guard").setDeserializerModifier(new NoClassValues()));
    }

    @SuppressWarnings("serial") // Serializable only by inheritance.
    private static final class NoClassIds extends PolymorphicTypeValidator {
        @Override
        public Validity validateBaseType(DatabindContext context, JavaType base) {
            throw new IllegalArgumentException(base.toCanonical() + " has class names for type ids, and no class is"
                    + " loaded because stored data names it: use @JsonTypeInfo(use = NAME)");
        }

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType base, String name) {
            return Validity.DENIED;
        }

        @Override
        public Validity validateSubType(DatabindContext context, JavaType base, JavaType subtype) {
            return Validity.DENIED;
        }
    }

    @SuppressWarnings("serial") // Serializable only by inheritance.
    private static final class NoClassValues extends ValueDeserializerModifier {
        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
            refuseIfClass(bean.getType());
            return deserializer;
        }

        @Override
        public KeyDeserializer modifyKeyDeserializer(
                DeserializationConfig config, JavaType type, KeyDeserializer deserializer) {
            refuseIfClass(type);
            return deserializer;
        }

        private static void refuseIfClass(JavaType type) {
            if (type.hasRawClass(Class.class) || type.isTypeOrSubTypeOf(JavaType.class)) {
                throw new IllegalArgumentException(
                        "a property or a key is a " + type.getRawClass().getName()
                                + ", and no class is loaded because stored data names it: store an enum or a string instead");
            }
        }
    }
}

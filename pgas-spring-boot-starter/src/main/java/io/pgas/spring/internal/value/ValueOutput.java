package io.pgas.spring.internal.value;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Writes only allowed classes, and finds a stand-in for what is not {@link Serializable}. */
final class ValueOutput extends ObjectOutputStream {
    private final AllowedClasses allowed;
    private boolean wroteFields;

    ValueOutput(OutputStream bytes, AllowedClasses allowed) throws IOException {
        super(bytes);
        this.allowed = allowed;
        enableReplaceObject(true);
    }

    boolean wroteFields() {
        return wroteFields;
    }

    @Override
    protected void annotateClass(Class<?> type) {
        allowed.require(type.getName());
    }

    @Override
    protected Object replaceObject(Object object) throws IOException {
        String name = object.getClass().getName();
        // A stream resolves a stand-in only after reading all of it, so a reference from inside it keeps the stand-in.
        if (object instanceof Fields) {
            throw new InvalidObjectException("it contains itself");
        }
        // Spring Security keeps a failed login's exception in the session, whatever its cause.
        if (object instanceof Throwable && !allowed.allows(name)) {
            return new RuntimeException(object.toString());
        }
        if (object instanceof Serializable) {
            return object;
        }
        allowed.require(name);
        // The JDK's views, such as a sublist or a map's keys.
        if (name.startsWith("java.")) {
            switch (object) {
                case Set<?> set -> {
                    return new LinkedHashSet<>(set);
                }
                case Collection<?> collection -> {
                    return new ArrayList<>(collection);
                }
                case Map<?, ?> map -> {
                    return new LinkedHashMap<>(map);
                }
                case Map.Entry<?, ?> entry -> {
                    return new AbstractMap.SimpleImmutableEntry<>(entry);
                }
                default -> {}
            }
        }
        try {
            wroteFields = true;
            return Fields.of(object);
        } catch (IllegalAccessException closed) {
            throw new InvalidObjectException(closed.getMessage(), closed);
        }
    }
}

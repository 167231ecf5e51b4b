package io.pgas.spring.internal.value;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.InvalidObjectException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;

/** Reads what a {@link ValueOutput} of any version wrote. A class's name is checked before the class is loaded. */
final class ValueInput extends ObjectInputStream {
    private static final int DEEPEST = 400;

    /** The version that the JVM computes for a class which declares none. It changes with any field or method. */
    private static final ClassValue<OptionalLong> COMPUTED_VERSIONS = new ClassValue<>() {
        @Override
        protected OptionalLong computeValue(Class<?> type) {
            ObjectStreamClass local = ObjectStreamClass.lookup(type);
            boolean declared = Arrays.stream(type.getDeclaredFields())
                    .anyMatch(field -> field.getName().equals("serialVersionUID"));
            return local == null || declared ? OptionalLong.empty() : OptionalLong.of(local.getSerialVersionUID());
        }
    };

    private final byte[] bytes;
    private final ByteArrayInputStream source;
    private final AllowedClasses allowed;

    private ValueInput(byte[] bytes, ByteArrayInputStream source, AllowedClasses allowed) throws IOException {
        super(source);
        this.bytes = bytes;
        this.source = source;
        this.allowed = allowed;
        enableResolveObject(true);
        // A hash table asks for up to eight slots an element, and a damaged length must not exhaust the Java heap.
        long longest = 8L * bytes.length + 1024;
        ObjectInputFilter limits = seen -> seen.depth() > DEEPEST || seen.arrayLength() > longest
                ? ObjectInputFilter.Status.REJECTED
                : ObjectInputFilter.Status.UNDECIDED;
        setObjectInputFilter(ObjectInputFilter.merge(limits, getObjectInputFilter()));
    }

    static ValueInput of(byte[] bytes, AllowedClasses allowed) throws IOException {
        byte[] copy = bytes.clone();
        return new ValueInput(copy, new ByteArrayInputStream(copy), allowed);
    }

    /**
     * A descriptor starts with the class's name and version. Where the class declares no version, the stored one is overwritten with
     * today's before it is read, so that adding a field or a method does not make the older entries unreadable.
     */
    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
        ByteArrayInputStream ahead =
                new ByteArrayInputStream(bytes, bytes.length - source.available(), source.available());
        OptionalLong version = COMPUTED_VERSIONS.get(allowed.load(new DataInputStream(ahead).readUTF()));
        if (version.isPresent()) {
            ByteBuffer.wrap(bytes).putLong(bytes.length - ahead.available(), version.getAsLong());
        }
        return super.readClassDescriptor();
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) throws ClassNotFoundException {
        return allowed.load(descriptor.getName());
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) throws IOException {
        throw new InvalidClassException("a dynamic proxy cannot be stored");
    }

    @Override
    protected Object resolveObject(Object object) throws IOException {
        try {
            return object instanceof Fields fields ? fields.rebuild(allowed) : object;
        } catch (ReflectiveOperationException unfit) {
            throw new InvalidObjectException(
                    String.valueOf(unfit.getCause() == null ? unfit : unfit.getCause()), unfit);
        }
    }
}

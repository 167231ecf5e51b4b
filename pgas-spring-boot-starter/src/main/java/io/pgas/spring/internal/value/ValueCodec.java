package io.pgas.spring.internal.value;

import io.pgas.collections.Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Stores objects whose type is known only at run time, as Spring's caches and sessions hand them over.
 *
 * <p>The format is Java's serialization, held to {@linkplain AllowedClasses allowed classes}. JSON would need the same list, and
 * without declared types it changes what it stores: a map's numeric keys come back as strings, and the objects that Spring puts into
 * a session lose their private state. Failures are {@link IllegalArgumentException}s.
 */
public final class ValueCodec implements Codec<Object> {
    private final AllowedClasses allowed;

    public ValueCodec(AllowedClasses allowed) {
        this.allowed = allowed;
    }

    @Override
    public String id() {
        return "spring-value/1";
    }

    @Override
    public Class<Object> type() {
        return Object.class;
    }

    @Override
    public boolean isCanonical() {
        return false;
    }

    /** Reads its result back, so that nothing is stored which its own writer cannot read. */
    @Override
    public byte[] encode(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        boolean wroteFields = write(value, bytes);
        try {
            Object copy = read(bytes.toByteArray());
            if (wroteFields) {
                // Finds the stand-ins that a cycle has left in the copy.
                write(copy, OutputStream.nullOutputStream());
            }
        } catch (IOException | ClassNotFoundException | RuntimeException unreadable) {
            throw new IllegalArgumentException(
                    "a " + value.getClass().getName() + " would not be read back whole (" + unreadable
                            + "); objects that"
                            + " refer to each other in a circle must be Serializable, and none may be nested hundreds deep",
                    unreadable);
        }
        return bytes.toByteArray();
    }

    /** Returns bytes that stay the same while the object does, at less cost than {@link #encode}. */
    public byte[] snapshot(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        write(value, bytes);
        return bytes.toByteArray();
    }

    @Override
    public Object decode(byte[] bytes) {
        try {
            return read(bytes);
        } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError unreadable) {
            throw new IllegalArgumentException(
                    "cannot read a stored value, which another version may have written: " + unreadable, unreadable);
        }
    }

    private Object read(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ValueInput input = ValueInput.of(bytes, allowed)) {
            return input.readObject();
        }
    }

    private boolean write(Object value, OutputStream bytes) {
        try (ValueOutput output = new ValueOutput(bytes, allowed)) {
            output.writeObject(value);
            return output.wroteFields();
        } catch (IOException | IllegalArgumentException unfit) {
            throw new IllegalArgumentException(
                    "cannot store a " + value.getClass().getName() + ": " + unfit.getMessage(), unfit);
        } catch (StackOverflowError tooDeep) {
            throw new IllegalArgumentException(
                    "cannot store a " + value.getClass().getName() + ", which is nested too deeply; use a list");
        }
    }
}

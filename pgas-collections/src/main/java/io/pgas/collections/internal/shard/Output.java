package io.pgas.collections.internal.shard;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Where a {@link Form} writes. A message is written twice, first only to measure it, so no form states its own length. */
public final class Output {
    private final @Nullable ByteBuffer buffer;
    private int length;

    /** Without a buffer, only measures. */
    Output(@Nullable ByteBuffer buffer) {
        this.buffer = buffer;
    }

    public Output putByte(int value) {
        length++;
        if (buffer != null) {
            buffer.put((byte) value);
        }
        return this;
    }

    /** For {@link Wire#getConstant}. */
    @SuppressWarnings("EnumOrdinal")
    public Output putConstant(Enum<?> constant) {
        return putByte(constant.ordinal());
    }

    public Output putInt(int value) {
        length += Integer.BYTES;
        if (buffer != null) {
            buffer.putInt(value);
        }
        return this;
    }

    public Output putLong(long value) {
        length += Long.BYTES;
        if (buffer != null) {
            buffer.putLong(value);
        }
        return this;
    }

    /** For {@link Wire#getBytes}. */
    public Output putBytes(byte[] bytes) {
        length += Wire.sizeOf(bytes);
        if (buffer != null) {
            Wire.putBytes(buffer, bytes);
        }
        return this;
    }

    public <T> Output put(Form<T> form, T value) {
        form.writer().accept(this, value);
        return this;
    }

    int length() {
        return length;
    }
}

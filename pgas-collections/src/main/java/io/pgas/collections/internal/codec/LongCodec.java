package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Eight bytes in the heap's own order, so that an owner can add to a stored value without a codec. */
public final class LongCodec implements Codec<Long> {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    @Override
    public String id() {
        return "long";
    }

    @Override
    public Class<Long> type() {
        return Long.class;
    }

    @Override
    public byte[] encode(Long value) {
        byte[] bytes = new byte[Long.BYTES];
        WORD.set(bytes, 0, value.longValue());
        return bytes;
    }

    @Override
    public Long decode(byte[] bytes) {
        Encodings.requireLength(id(), bytes, Long.BYTES);
        return (long) WORD.get(bytes, 0);
    }
}

package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;

/** Copies nothing, so whoever uses an encoding after the user's call has returned must copy it first. */
public final class ByteArrayCodec implements Codec<byte[]> {
    @Override
    public String id() {
        return "bytes";
    }

    @Override
    public Class<byte[]> type() {
        return byte[].class;
    }

    @Override
    public byte[] encode(byte[] value) {
        return value;
    }

    @Override
    public byte[] decode(byte[] bytes) {
        return bytes;
    }
}

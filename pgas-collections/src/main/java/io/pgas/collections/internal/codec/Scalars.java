package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;

/** The codecs of numbers and other small values. Their ids and encodings are stored formats and never change. */
public final class Scalars {
    private static final int UUID_BYTES = 16;

    private Scalars() {}

    public static Codec<Integer> ofInteger() {
        return new Word<>("int", Integer.class, Integer.BYTES, Integer::longValue, bits -> (int) bits);
    }

    public static Codec<Short> ofShort() {
        return new Word<>("short", Short.class, Short.BYTES, Short::longValue, bits -> (short) bits);
    }

    static Codec<Byte> ofByte() {
        return new Word<>("byte", Byte.class, Byte.BYTES, Byte::longValue, bits -> (byte) bits);
    }

    static Codec<Character> ofCharacter() {
        return new Word<>("char", Character.class, Character.BYTES, Character::charValue, bits -> (char) bits);
    }

    public static Codec<Boolean> ofBoolean() {
        return new Word<>("boolean", Boolean.class, 1, value -> value ? 1 : 0, bits -> bits != 0);
    }

    public static Codec<Double> ofDouble() {
        return new Word<>("double", Double.class, Double.BYTES, Double::doubleToLongBits, Double::longBitsToDouble);
    }

    public static Codec<Float> ofFloat() {
        return new Word<>(
                "float", Float.class, Float.BYTES, Float::floatToIntBits, bits -> Float.intBitsToFloat((int) bits));
    }

    public static Codec<BigInteger> ofBigInteger() {
        return new FunctionCodec<BigInteger>("big-integer", BigInteger.class, BigInteger::toByteArray, BigInteger::new);
    }

    public static Codec<BigDecimal> ofBigDecimal() {
        return new FunctionCodec<>("big-decimal", BigDecimal.class, Scalars::encodeDecimal, Scalars::decodeDecimal);
    }

    public static Codec<UUID> ofUuid() {
        return new FunctionCodec<>("uuid", UUID.class, Scalars::encodeUuid, Scalars::decodeUuid);
    }

    private static byte[] encodeDecimal(BigDecimal value) {
        byte[] unscaled = value.unscaledValue().toByteArray();
        return ByteBuffer.allocate(Integer.BYTES + unscaled.length)
                .putInt(value.scale())
                .put(unscaled)
                .array();
    }

    private static BigDecimal decodeDecimal(byte[] bytes) {
        if (bytes.length <= Integer.BYTES) {
            throw new IllegalArgumentException("the codec big-decimal decodes at least 5 bytes, not " + bytes.length);
        }
        var unscaled = new BigInteger(bytes, Integer.BYTES, bytes.length - Integer.BYTES);
        return new BigDecimal(unscaled, ByteBuffer.wrap(bytes).getInt());
    }

    private static byte[] encodeUuid(UUID value) {
        return ByteBuffer.allocate(UUID_BYTES)
                .putLong(value.getMostSignificantBits())
                .putLong(value.getLeastSignificantBits())
                .array();
    }

    private static UUID decodeUuid(byte[] bytes) {
        Encodings.requireLength("uuid", bytes, UUID_BYTES);
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(0), halves.getLong(Long.BYTES));
    }

    /** The low {@code width} bytes of a word, little-endian. */
    private record Word<T>(String id, Class<T> type, int width, ToLongFunction<T> toBits, LongFunction<T> fromBits)
            implements Codec<T> {
        @Override
        public byte[] encode(T value) {
            long bits = toBits.applyAsLong(value);
            byte[] bytes = new byte[width];
            for (int index = 0; index < width; index++) {
                bytes[index] = (byte) (bits >>> (Byte.SIZE * index));
            }
            return bytes;
        }

        @Override
        public T decode(byte[] bytes) {
            Encodings.requireLength(id, bytes, width);
            long bits = 0;
            for (int index = 0; index < width; index++) {
                bits |= (bytes[index] & 0xFFL) << (Byte.SIZE * index);
            }
            return fromBits.apply(bits);
        }
    }
}

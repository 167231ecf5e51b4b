package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The stored format of a record's components and a container's elements: one field after another, to the end of the bytes.
 *
 * <pre>
 * | length + 1, or 0 for null (unsigned LEB128, shortest form) | the value's encoding |
 * </pre>
 */
final class Fields {
    private static final int DIGIT_BITS = 7;
    private static final int MORE = 1 << DIGIT_BITS;

    private Fields() {}

    static byte[] join(List<? extends @Nullable Object> values, IntFunction<Codec<Object>> codecAt) {
        return join(encode(values, codecAt));
    }

    /** Encodes the values, and stops as soon as they would join to more than the limit. */
    static List<byte @Nullable []> encode(List<? extends @Nullable Object> values, IntFunction<Codec<Object>> codecAt) {
        List<byte @Nullable []> encodings = new ArrayList<>(values.size());
        long total = 0;
        for (Object value : values) {
            byte[] encoding =
                    value == null ? null : codecAt.apply(encodings.size()).encode(value);
            total += fieldBytes(encoding);
            if (total > Encodings.MAX_BYTES) {
                throw new IllegalArgumentException("this record encodes to more than the limit of "
                        + Encodings.MAX_BYTES + " bytes: split it, or keep it in a segment and store a pointer");
            }
            encodings.add(encoding);
        }
        return encodings;
    }

    /** Joins what {@link #encode} returned, in any order. */
    static byte[] join(List<byte @Nullable []> encodings) {
        long total = 0;
        for (byte[] encoding : encodings) {
            total += fieldBytes(encoding);
        }
        byte[] joined = new byte[(int) total];
        int position = 0;
        for (byte[] encoding : encodings) {
            position = encoding == null ? position + 1 : write(encoding, joined, position);
        }
        return joined;
    }

    /** Decodes the fields, of which there may be {@code most}. */
    static List<@Nullable Object> split(byte[] joined, int most, IntFunction<Codec<Object>> codecAt) {
        List<@Nullable Object> values = new ArrayList<>();
        forEach(joined, field -> {
            requireWellFormed(values.size() < most);
            values.add(field == null ? null : codecAt.apply(values.size()).decode(field));
        });
        return values;
    }

    /** Hands over a copy of each field's bytes, or null. */
    static void forEach(byte[] joined, Consumer<byte @Nullable []> action) {
        int position = 0;
        while (position < joined.length) {
            long prefix = 0;
            int shift = 0;
            int digit;
            do {
                requireWellFormed(position < joined.length && shift < Integer.SIZE);
                digit = joined[position++];
                prefix |= (long) (digit & (MORE - 1)) << shift;
                shift += DIGIT_BITS;
            } while ((digit & MORE) != 0);
            requireWellFormed(digit != 0 || shift == DIGIT_BITS);
            if (prefix == 0) {
                action.accept(null);
            } else {
                requireWellFormed(prefix - 1 <= joined.length - position);
                int end = position + (int) (prefix - 1);
                action.accept(Arrays.copyOfRange(joined, position, end));
                position = end;
            }
        }
    }

    static void requireWellFormed(boolean condition) {
        if (!condition) {
            throw malformed();
        }
    }

    static IllegalArgumentException malformed() {
        return new IllegalArgumentException("these bytes were not written by this record's codec");
    }

    private static long fieldBytes(byte @Nullable [] encoding) {
        return encoding == null ? 1 : prefixBytes(encoding.length + 1) + (long) encoding.length;
    }

    private static int write(byte[] encoding, byte[] joined, int start) {
        int position = start;
        int prefix = encoding.length + 1;
        for (; prefix >= MORE; prefix >>>= DIGIT_BITS) {
            joined[position++] = (byte) (prefix | MORE);
        }
        joined[position++] = (byte) prefix;
        System.arraycopy(encoding, 0, joined, position, encoding.length);
        return position + encoding.length;
    }

    private static int prefixBytes(int prefix) {
        return Math.ceilDiv(Integer.SIZE - Integer.numberOfLeadingZeros(prefix), DIGIT_BITS);
    }
}

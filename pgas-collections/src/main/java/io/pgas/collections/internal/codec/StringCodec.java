package io.pgas.collections.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.collections.Codec;
import java.io.ByteArrayOutputStream;

/**
 * UTF-8, extended to unpaired surrogates (the encoding known as WTF-8). The JDK's encoder turns each of those into a
 * question mark, which would make different strings one key.
 */
public final class StringCodec implements Codec<String> {
    private static final byte SURROGATE_LEAD = (byte) 0xED;
    private static final int SURROGATE_BYTES = 3;
    private static final char REPLACEMENT = 0xFFFD;

    @Override
    public String id() {
        return "string";
    }

    @Override
    public Class<String> type() {
        return String.class;
    }

    @Override
    public byte[] encode(String value) {
        int unpaired = nextUnpaired(value, 0);
        if (unpaired < 0) {
            return value.getBytes(UTF_8);
        }
        var bytes = new ByteArrayOutputStream();
        int start = 0;
        for (; unpaired >= 0; unpaired = nextUnpaired(value, start)) {
            char surrogate = value.charAt(unpaired);
            bytes.writeBytes(value.substring(start, unpaired).getBytes(UTF_8));
            bytes.write(SURROGATE_LEAD);
            bytes.write(0x80 | ((surrogate >> 6) & 0x3F));
            bytes.write(0x80 | (surrogate & 0x3F));
            start = unpaired + 1;
        }
        bytes.writeBytes(value.substring(start).getBytes(UTF_8));
        return bytes.toByteArray();
    }

    @Override
    public String decode(byte[] bytes) {
        String value = new String(bytes, UTF_8);
        return value.indexOf(REPLACEMENT) < 0 ? value : decodeWithSurrogates(bytes);
    }

    private static String decodeWithSurrogates(byte[] bytes) {
        var value = new StringBuilder();
        int start = 0;
        for (int index = 0; index + SURROGATE_BYTES <= bytes.length; index++) {
            if (bytes[index] == SURROGATE_LEAD
                    && (bytes[index + 1] & 0xE0) == 0xA0
                    && (bytes[index + 2] & 0xC0) == 0x80) {
                value.append(new String(bytes, start, index - start, UTF_8));
                value.append((char) (0xD000 | ((bytes[index + 1] & 0x3F) << 6) | (bytes[index + 2] & 0x3F)));
                start = index + SURROGATE_BYTES;
            }
        }
        return value.append(new String(bytes, start, bytes.length - start, UTF_8))
                .toString();
    }

    private static int nextUnpaired(String value, int from) {
        for (int index = from; index < value.length(); index++) {
            if (Character.isSurrogate(value.charAt(index)) && !isPaired(value, index)) {
                return index;
            }
        }
        return -1;
    }

    private static boolean isPaired(String value, int index) {
        return Character.isHighSurrogate(value.charAt(index))
                ? index + 1 < value.length() && Character.isLowSurrogate(value.charAt(index + 1))
                : index > 0 && Character.isHighSurrogate(value.charAt(index - 1));
    }
}

package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Ids that spell out a type's shape, so that the error for a mismatch shows the difference. A stored format. */
public final class ShapeIds {
    private static final int MAX_SPELLED_CHARS = 200;
    private static final int DIGEST_BYTES = 16;

    private ShapeIds() {}

    /** Returns {@code kind Name(member, member)}, with a digest in place of members that would make it too long. */
    public static String of(String kind, Class<?> type, List<String> members) {
        String spelled = String.join(", ", members);
        return inFull(kind, type, spelled.length() <= MAX_SPELLED_CHARS ? members : List.of("#" + digest(spelled)));
    }

    /** Spells the members out however long they are, for {@link Shaped}. */
    public static String inFull(String kind, Class<?> type, List<String> members) {
        return kind + " " + type.getSimpleName() + "(" + String.join(", ", members) + ")";
    }

    private static String digest(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(Codec.STRING.encode(text));
            return HexFormat.of().formatHex(digest, 0, DIGEST_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime must have SHA-256", e);
        }
    }
}

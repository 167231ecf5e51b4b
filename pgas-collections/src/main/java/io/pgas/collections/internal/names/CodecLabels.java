package io.pgas.collections.internal.names;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.codec.Shaped;

/**
 * How a descriptor names a codec: by its id, and if that holds a digest, by its shape after a separator. Only the id decides
 * whether two codecs are the same. The shape is for people, who can tell nothing from two digests.
 */
final class CodecLabels {
    private static final String SEPARATOR = "\0shape: ";
    private static final int MOST_SHAPE_CHARS = 4000;

    private CodecLabels() {}

    static String of(Codec<?> codec) {
        String shape = Shaped.shapeOf(codec);
        if (shape.equals(codec.id())) {
            return shape;
        }
        return codec.id()
                + SEPARATOR
                + (shape.length() <= MOST_SHAPE_CHARS ? shape : shape.substring(0, MOST_SHAPE_CHARS) + "...");
    }

    static String id(String label) {
        int end = label.indexOf(SEPARATOR);
        return end < 0 ? label : label.substring(0, end);
    }

    static String describe(String label) {
        return label.replace(SEPARATOR, " = ");
    }
}

package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;

/** A codec whose id may hold digests, and which can spell out what they stand for. */
public interface Shaped {
    /** Returns the id as it would be with no digest in it. */
    String shape();

    static String shapeOf(Codec<?> codec) {
        return codec instanceof Shaped shaped ? shaped.shape() : codec.id();
    }
}

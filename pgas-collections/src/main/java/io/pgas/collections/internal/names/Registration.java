package io.pgas.collections.internal.names;

/**
 * One heap's record of a structure.
 *
 * @param token names the structure's pool in that heap
 */
public record Registration(Descriptor descriptor, long token, Stage stage) {
    /** A registration only moves forward. The order is part of the stored format. */
    public enum Stage {
        /** A copy whose maker has yet to check that the structure still exists. */
        TENTATIVE,
        LIVE,
        /** On the registrar only: somebody has begun to destroy the structure, and anybody may finish. */
        DYING
    }

    boolean isOf(long id) {
        return descriptor.id() == id;
    }
}

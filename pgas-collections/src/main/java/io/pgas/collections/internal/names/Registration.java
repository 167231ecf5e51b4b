package io.pgas.collections.internal.names;

/**
 * One heap's record of a structure.
 *
 * @param token names the structure's pool in that heap
 */
public record Registration(Descriptor descriptor, long token, Stage stage) {
    /** A registration only moves forward. The order is part of the stored format. */
    public enum Stage {
        /** Its maker has yet to check that the structure still exists. */
        TENTATIVE,
        LIVE,
        /** Somebody has begun to destroy the structure, and anybody may finish. */
        DYING
    }

    boolean isOf(long id) {
        return descriptor.id() == id;
    }
}

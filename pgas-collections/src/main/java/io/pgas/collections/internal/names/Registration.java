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
        /** A restore is filling the structure, which nobody may open yet. Only a registrar has this stage and the next. */
        LOADING,
        /** The restore has filled it, and has yet to finish the others. */
        LOADED,
        LIVE,
        /** Somebody has begun to destroy the structure, and anybody may finish. */
        DYING;

        /** Tells whether the structure belongs to a restore that has not finished. */
        public boolean isRestoring() {
            return this == LOADING || this == LOADED;
        }
    }

    boolean isOf(long id) {
        return descriptor.id() == id;
    }
}

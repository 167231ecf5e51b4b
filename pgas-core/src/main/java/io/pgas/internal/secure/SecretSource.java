package io.pgas.internal.secure;

/** Gives the secrets that a process accepts now. */
@FunctionalInterface
interface SecretSource extends AutoCloseable {
    /** Never blocks, and returns the same instance until they change. */
    Secrets current();

    @Override
    default void close() {}
}

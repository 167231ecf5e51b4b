package io.pgas.internal.memory;

/** What lets this process's threads into a {@linkplain Memory#guardedBy guarded view}. */
@FunctionalInterface
public interface Gate {
    /** Turns all later threads away, and tells whether the earlier ones have left. It may be called repeatedly. */
    boolean shut();
}

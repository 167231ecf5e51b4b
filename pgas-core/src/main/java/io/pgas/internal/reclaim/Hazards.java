package io.pgas.internal.reclaim;

import io.pgas.internal.route.Route;

/** This process's way to protect and retire the segments of one rank. Segments are named by the pointers to their starts. */
sealed interface Hazards permits MappedHazards, ShippedHazards {
    Route route();

    /** Protects a segment, whether or not it is attached, and returns the token that ends the protection. */
    long publish(long segment);

    /** Ends a protection, without waiting or throwing. */
    void withdraw(long token);

    void retire(long segment);
}

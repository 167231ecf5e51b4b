package io.pgas.collections.sequences;

import io.pgas.collections.internal.names.Placement;
import java.util.UUID;
import java.util.stream.Stream;

public final class Names {
    private Names() {}

    /** Returns an unused name whose structure has its home, unless told otherwise, on {@code rank}. */
    static String homedOn(int rank, int size) {
        return homedOn(rank, size, UUID.randomUUID().toString());
    }

    /** Returns the same such name in every process that passes the same stem. */
    public static String homedOn(int rank, int size, String stem) {
        return Stream.iterate(stem, name -> name + "'")
                .filter(name -> Placement.registrarOf(name, size) == rank)
                .findFirst()
                .orElseThrow();
    }
}

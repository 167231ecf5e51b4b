package io.pgas.collections.internal.names;

import java.util.Locale;

/** What a name can stand for. The order is part of the stored format. */
public enum Kind {
    MAP(2, 1),
    QUEUE(3, 1),
    LIST(4, 1),
    WORK_QUEUE(5, 1);

    private final int poolKind;
    private final int format;

    Kind(int poolKind, int format) {
        this.poolKind = poolKind;
        this.format = format;
    }

    /** Returns the kind of its pools, which a service passes to {@link io.pgas.internal.pool.Pools#open}. */
    public int poolKind() {
        return poolKind;
    }

    /** Returns the version of the stored layout that this release writes and reads. */
    int format() {
        return format;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}

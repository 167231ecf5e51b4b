package io.pgas.replication.internal.copy;

import io.pgas.internal.memory.Zone;
import org.jspecify.annotations.Nullable;

/**
 * The sparse bytes of one copy, which outlast a kill of their holder. One thread writes them, and other processes may read them.
 * Only reserved pages may be touched.
 */
public interface Storage {
    /** Reads an aligned word, with volatile ordering. */
    long getLong(long address);

    /** Writes an aligned word, after all earlier writes and before all later ones. A kill cannot divide it. */
    void putLong(long address, long value);

    void read(long address, byte[] into, int offset, int length);

    void write(long address, byte[] from, int offset, int length);

    /**
     * Backs whole pages. Those that are reserved already keep their bytes, and the others read as zero.
     *
     * @throws io.pgas.OutOfGlobalMemoryException if there is no room
     */
    void reserve(long address, long length);

    /** Gives back those of a range's pages that are reserved. */
    void release(long address, long length);

    /** Returns up to so many bytes of the first run of reserved pages from this page on, or null if there is none. */
    @Nullable
    Zone nextReserved(long address, int mostBytes);
}

package io.pgas.testing;

import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.ZoneSizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;

/** Makes real heaps that have no name, so that closing one, or dying, leaves nothing behind. */
public final class ScratchHeap {
    private ScratchHeap() {}

    public static HeapFile create(int rank, int size, boolean service, long limit) {
        HeapHeader header =
                new HeapHeader(new UUID(0, rank), rank, size, service, ZoneSizes.forLimit(limit, size, service));
        try (Scratch scratch = Scratch.inSharedMemory()) {
            return HeapFile.create(scratch.path().resolve("heap"), header, limit);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

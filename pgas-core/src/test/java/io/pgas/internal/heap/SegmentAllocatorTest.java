package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.OutOfGlobalMemoryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentAllocatorTest {
    private static final long LIMIT = 1 << 20;
    private static final long SLAB_BYTES = 64 << 10;

    @Test
    void anAttachWithRoomForItsSlabButNotItsEntryKeepsNothing(@TempDir Path directory) throws IOException {
        HeapHeader header = new HeapHeader(UUID.randomUUID(), 0, 1, false, LIMIT);
        try (HeapFile file = HeapFile.create(directory.resolve("heap"), header, LIMIT)) {
            FormattedHeap heap = file.heap();
            SegmentAllocator allocator = new SegmentAllocator(heap);
            // This segment's own entry takes a page.
            allocator.attach(LIMIT - heap.reservedBytes() - PAGE_BYTES - SLAB_BYTES);
            assertEquals(LIMIT - SLAB_BYTES, heap.reservedBytes());

            assertThrows(OutOfGlobalMemoryException.class, () -> allocator.attach(8));

            assertEquals(LIMIT - SLAB_BYTES, heap.reservedBytes());
        }
    }
}

package io.pgas.internal.heap;

import static io.pgas.internal.linux.SharedFile.HUGE_PAGE_BYTES;
import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whether the kernel grants a huge page is its own affair. These are our preconditions, and what must hold either way. */
class HugePagesTest {
    private static final long ZONE_BYTES = 256 << 20;

    private Path directory;
    private HeapFile file;

    @BeforeEach
    void createHeapInTmpfs() throws IOException {
        directory = Files.createTempDirectory(Path.of("/dev/shm"), "pgas-test");
        HeapHeader header = new HeapHeader(UUID.randomUUID(), 0, 1, false, ZONE_BYTES);
        file = HeapFile.create(directory.resolve("heap"), header, ZONE_BYTES);
    }

    @AfterEach
    void removeHeap() throws IOException {
        file.close();
        Files.delete(directory.resolve("heap"));
        Files.delete(directory);
    }

    @Test
    void aRangeAroundAHugePageTakesAndGivesBackExactlyItsOwnPages() throws IOException {
        MappedMemory memory = (MappedMemory) file.heap().memory();
        long start = file.heap().header().segmentZone().start() + HUGE_PAGE_BYTES - PAGE_BYTES;
        long length = 2L * HUGE_PAGE_BYTES;
        long before = memory.file().allocatedBytes();

        for (int round = 0; round < 2; round++) {
            memory.reserve(start, length);
            for (long page = start; page < start + length; page += PAGE_BYTES) {
                assertEquals(0, memory.getAndSetLong(page, -1));
            }
            assertEquals(before + length, memory.file().allocatedBytes());
            memory.release(start, length);
            assertEquals(before, memory.file().allocatedBytes());
        }
    }

    @Test
    void aFullGrownSlabIsExactlyOneHugePageOfTheMapping() {
        Pool pool = Pools.of(file.heap()).create(1);
        long mapping = ((MappedMemory) file.heap().memory()).mapping().address();
        int blockBytes = 64 << 10;
        long grownBy = 0;
        long firstBlock = 0;
        try (Guard guard = pool.enter()) {
            while (pool.usage().reservedBytes() < 3L * HUGE_PAGE_BYTES) {
                long before = pool.usage().reservedBytes();
                firstBlock = guard.allocate(blockBytes);
                grownBy = pool.usage().reservedBytes() - before;
            }
        }

        assertEquals(HUGE_PAGE_BYTES, grownBy);
        assertEquals(0, (mapping + (firstBlock & -PAGE_BYTES)) % HUGE_PAGE_BYTES);
    }
}

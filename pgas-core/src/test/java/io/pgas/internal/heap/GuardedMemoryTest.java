package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuardedMemoryTest {
    private static final long ZONE_BYTES = 16 << 20;

    private HeapFile file;
    private Pool pool;
    private Memory memory;

    @BeforeEach
    void createPool(@TempDir Path directory) throws IOException {
        HeapHeader header = new HeapHeader(UUID.randomUUID(), 0, 1, false, ZONE_BYTES);
        file = HeapFile.create(directory.resolve("heap"), header, ZONE_BYTES);
        pool = Pools.of(file.heap()).create(1);
        memory = pool.memory();
    }

    @AfterEach
    void close() {
        file.close();
    }

    @Test
    void closingTurnsNewOperationsAwayAndLetsOneUnderWayFinish() throws InterruptedException {
        Guard guard = pool.enter();
        Thread closer = Thread.ofPlatform().daemon().start(file::close);
        while (closer.isAlive() && closer.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }

        assertTrue(closer.isAlive(), "the heap was unmapped under an operation");
        assertThrows(IllegalStateException.class, pool::enter);
        long block = guard.allocate(Long.BYTES);
        memory.putLongVolatile(block, 7);
        assertEquals(7, memory.getLongVolatile(block));
        guard.close();
        closer.join();
        assertThrows(IndexOutOfBoundsException.class, () -> memory.getLongVolatile(block));
    }

    @Test
    void addressesOutsideTheHeapOrMisalignedAreRefused() {
        long end = file.heap().header().fileBytes();
        for (long address : new long[] {-8, end, pool.root() + 4, Long.MIN_VALUE}) {
            assertThrows(PgasException.class, () -> memory.getLongVolatile(address));
        }
        assertThrows(IndexOutOfBoundsException.class, () -> memory.write(end - 1, new byte[2], 0, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> memory.read(-1, new byte[2], 0, 2));
    }

    @Test
    void matchingNoticesEveryByteAtEveryLength() {
        for (int length = 0; length <= 80; length++) {
            byte[] bytes = new byte[length + 1];
            memory.write(pool.root(), bytes, 1, length);
            assertTrue(memory.matches(pool.root(), bytes, 1, length));
            for (int index = 1; index <= length; index++) {
                bytes[index] = 1;
                assertFalse(memory.matches(pool.root(), bytes, 1, length));
                bytes[index] = 0;
            }
        }
    }
}

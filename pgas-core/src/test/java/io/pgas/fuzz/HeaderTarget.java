package io.pgas.fuzz;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.wire.Wire;
import io.pgas.testing.ScratchHeap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Fuzzes the heap header: a page is refused with the heap's name, or is of this format and describes a file that can be mapped. */
public final class HeaderTarget {
    private static final int FIELD_BYTES = 384;
    private static final long ADDRESS_SPACE = 1L << 47;

    private HeaderTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        ByteBuffer page = Wire.wrap(Arrays.copyOf(input, PAGE_BYTES), 0, PAGE_BYTES);
        HeapHeader header;
        try {
            header = HeapHeader.read(offset -> page.getLong((int) offset), "the heap");
        } catch (PgasException refused) {
            assertTrue(refused.getMessage().startsWith("the heap "), refused::getMessage);
            return;
        }
        assertEquals(HeapHeader.FORMAT, page.getLong(8), "the version");
        assertEquals(page.getLong(40), header.rank(), "the rank");
        assertEquals(page.getLong(48), header.clusterSize(), "the size");
        assertTrue(
                header.rank() >= 0
                        && header.rank() < (header.service() ? PointerLayout.MAX_RANKS : header.clusterSize()),
                "the rank is out of range");
        assertTrue(header.clusterSize() <= PointerLayout.MAX_RANKS, "the size is out of range");
        assertTrue(header.zoneBytes() > 0 && header.zoneBytes() < header.fileBytes(), "the zones overflow");
        assertTrue(header.fileBytes() < ADDRESS_SPACE, "the file cannot be mapped");
        assertEquals(0, header.fileBytes() % PAGE_BYTES, "the zones are not whole pages");
    }

    static List<byte[]> seeds() {
        return List.of(written(0, 1, false), written(2, 3, true), written(1023, 1024, true));
    }

    private static byte[] written(int rank, int size, boolean service) {
        try (HeapFile file = ScratchHeap.create(rank, size, service, 1 << 20)) {
            byte[] fields = new byte[FIELD_BYTES];
            file.memory().read(0, fields, 0, fields.length);
            return fields;
        }
    }
}

package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.StoredHeapCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A heap's file holds the pages that are reserved, no more and no fewer. */
class StrayPagesTest {
    private static final int KEYS = 500;

    @Test
    void noMappingOfAHeapGoesIntoACoreDump() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            service.rank(0);
            fill(service.client());
            List<String> flags = new ArrayList<>();
            boolean isHeap = false;
            for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
                isHeap |= line.contains(service.base(0).toString()) && line.contains(".heap");
                if (line.startsWith("VmFlags:") && isHeap) {
                    flags.add(line);
                    isHeap = false;
                }
            }
            assertFalse(flags.isEmpty());
            assertTrue(flags.stream().allMatch(line -> line.contains(" dd")), flags::toString);
        }
    }

    @ParameterizedTest(name = "while a client maps it: {0}")
    @ValueSource(booleans = {false, true})
    void holesThatWereReadAreGivenBackAtARestart(boolean withClient) throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            fill(owner);
            if (withClient) {
                assertWhole(service.client());
            }
            Heap heap = ((Cluster) owner).route(0).heap();
            long reserved = allocatedBytes(service);
            // The header's and the metadata's surroundings wait for a start at which nobody else maps the heap.
            read(heap, 0, withClient ? 0 : 4 << 20);
            read(heap, heap.poolZone().start(), 48 << 20);
            read(heap, heap.poolZone().end() - (1 << 20), withClient ? 1 << 20 : 2 << 20);
            assertTrue(allocatedBytes(service) > reserved + (40 << 20));
            InProcessService.kill(owner);

            Pgas restarted = service.rank(0);
            // The table of cells has grown by a page for each GiB up to the last stray page.
            assertEquals(
                    reserved + ((heap.poolZone().bytes() - (9 << 20)) >> 30) * Memory.PAGE_BYTES,
                    allocatedBytes(service));
            assertEquals(
                    allocatedBytes(service),
                    ((Cluster) restarted).route(0).heap().reservedBytes());
            assertWhole(restarted);
            assertEquals(List.of(), StoredHeapCheck.problems(service.heapFile(0)));
        }
    }

    @Test
    void reservedPagesThatASparseCopyHasDroppedAreBackedAgain() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            try (Pgas owner = service.rank(0)) {
                fill(owner);
            }
            long reserved = allocatedBytes(service);
            HeapImage.of(service.heapFile(0)).moveTo(service.heapFile(0));
            assertTrue(allocatedBytes(service) < reserved - (64 << 10));
            assertWhole(service.rank(0));
            assertEquals(reserved, allocatedBytes(service));
        }
    }

    private static void read(Heap heap, long start, long bytes) {
        for (long page = start; page < start + bytes; page += Memory.PAGE_BYTES) {
            heap.memory().getLongVolatile(page);
        }
    }

    private static long allocatedBytes(InProcessService service) throws IOException {
        try (SharedFile file = SharedFile.open(service.heapFile(0))) {
            return file.allocatedBytes();
        }
    }

    private static void fill(Pgas pgas) {
        LongStream.range(0, KEYS).forEach(key -> map(pgas).set(key, value(key)));
    }

    private static void assertWhole(Pgas pgas) {
        GlobalMap<Long, String> map = map(pgas);
        LongStream.range(0, KEYS).forEach(key -> assertTrue(value(key).equals(map.get(key))));
    }

    /** The first one takes a run of two cells. */
    private static String value(long key) {
        return Long.toString(key).repeat(key == 0 ? 3 << 20 : 100);
    }

    private static GlobalMap<Long, String> map(Pgas pgas) {
        return GlobalMap.open(pgas, "it", Codec.LONG, Codec.STRING);
    }
}

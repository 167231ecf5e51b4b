package io.pgas.internal.reclaim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.InvalidPointerException;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.testing.ScratchHeap;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class HazardServiceTest {
    private static final long HOLDER = -1;
    private static final long ANOTHER_HOLDER = -2;

    @Test
    void badRequestsAndOtherHoldersLeaveAHazardAsItIs() {
        try (HeapFile file = ScratchHeap.create(0, 2, true, 1 << 20)) {
            HazardHandler service = new HazardHandler(file.heap());
            long node = new SegmentAllocator(file.heap()).attach(8).pointer().bits();
            service.serve(HazardHandler.publishRequest(HazardHandler.PUBLISH, HOLDER, 1, node, ""));

            ByteBuffer asMapper = HazardHandler.request(HazardHandler.WITHDRAW_ALL, 1, 0, 0);
            assertThrows(IllegalArgumentException.class, () -> service.serve(asMapper));
            ByteBuffer unknown = HazardHandler.request((byte) 99, HOLDER, 1, node);
            assertThrows(IllegalArgumentException.class, () -> service.serve(unknown));
            ByteBuffer cutShort =
                    HazardHandler.request(HazardHandler.WITHDRAW, HOLDER, 1, 0).limit(20);
            assertThrows(BufferUnderflowException.class, () -> service.serve(cutShort));
            ByteBuffer elsewhere =
                    HazardHandler.publishRequest(HazardHandler.PUBLISH, HOLDER, 2, PointerLayout.withRank(node, 1), "");
            assertThrows(InvalidPointerException.class, () -> service.serve(elsewhere));
            service.serve(HazardHandler.request(HazardHandler.WITHDRAW, HOLDER, 2, 0));
            service.serve(HazardHandler.request(HazardHandler.WITHDRAW, ANOTHER_HOLDER, 1, 0));
            service.serve(HazardHandler.request(HazardHandler.WITHDRAW_ALL, ANOTHER_HOLDER, 0, 0));

            assertArrayEquals(new long[] {node}, new HazardTable(file.heap()).protectedSegments());
        }
    }
}

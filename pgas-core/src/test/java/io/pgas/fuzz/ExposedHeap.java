package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.runtime.Handlers;
import io.pgas.testing.ScratchHeap;
import java.nio.ByteBuffer;
import java.util.List;

/** A real heap with one segment, behind the core's services. No request may change the bytes around what it may write. */
final class ExposedHeap {
    static final int SEGMENT_BYTES = 2000;

    private static final int HEADER_BYTES = 1024;
    private static final int MARGIN_BYTES = 4096;
    private static final int LIMIT = 1 << 20;

    @SuppressWarnings("ArrayRecordComponent") // Canaries are never compared.
    private record Canary(long address, byte[] bytes) {}

    final long pointer;

    private final FormattedHeap heap;
    private final Handlers handlers;
    private final List<Canary> canaries;

    ExposedHeap() {
        heap = ScratchHeap.create(0, Scene.SIZE, true, LIMIT).heap();
        handlers = new Handlers(heap);
        SegmentAllocator segments = new SegmentAllocator(heap);
        for (int before = 0; before < 3; before++) {
            segments.attach(SEGMENT_BYTES).close();
        }
        pointer = segments.attach(SEGMENT_BYTES).pointer().bits();
        try (SegmentAccess.Pin pin = heap.access().pin(pointer, SEGMENT_BYTES, 1)) {
            canaries = List.of(
                    canary(0, HEADER_BYTES),
                    canary(HeapHeader.INBOXES - 2 * MARGIN_BYTES, 2 * MARGIN_BYTES),
                    canary(HeapHeader.CONTROL_BYTES, MARGIN_BYTES),
                    canary(pin.address() - MARGIN_BYTES, MARGIN_BYTES),
                    canary(pin.address() + SEGMENT_BYTES, MARGIN_BYTES));
        }
    }

    ByteBuffer serve(int service, ByteBuffer request) {
        if (service >= HandlerIds.FIRST_PROVIDED || service == HandlerIds.HAZARDS) {
            // What collections and hazards allocate would carry over from one input to the next.
            throw new PgasException("there is no service " + service);
        }
        return handlers.apply(service).serve(request);
    }

    void checkCanaries() {
        for (Canary canary : canaries) {
            assertTrue(
                    heap.memory().matches(canary.address, canary.bytes, 0, canary.bytes.length),
                    "a request wrote where it may not");
        }
    }

    private Canary canary(long address, int length) {
        byte[] bytes = new byte[length];
        heap.memory().read(address, bytes, 0, length);
        return new Canary(address, bytes);
    }
}

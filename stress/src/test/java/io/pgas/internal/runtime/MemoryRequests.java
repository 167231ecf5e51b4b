package io.pgas.internal.runtime;

import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Lets tests in other packages make the requests that {@link MemoryService} takes, with the production code. */
public final class MemoryRequests {
    public static final int SERVICE = MemoryService.ID;
    public static final int PIECE_BYTES = MemoryService.PIECE_BYTES;

    private MemoryRequests() {}

    public static ByteBuffer word(int operation, long pointer, long value, long expected) {
        return MemoryService.putWord(Wire.allocate(MemoryService.HEADER_BYTES), operation, pointer, value, expected)
                .flip();
    }

    public static ByteBuffer get(long pointer, int length) {
        return MemoryService.get(pointer, length, 0, length);
    }

    public static ByteBuffer put(long pointer, byte[] bytes) {
        return MemoryService.put(pointer, MemorySegment.ofArray(bytes), 0, bytes.length, null);
    }

    public static void copy(Route route, boolean isGet, long pointer, byte[] local) {
        new RemoteCopy().copy(route, isGet, pointer, MemorySegment.ofArray(local));
    }
}

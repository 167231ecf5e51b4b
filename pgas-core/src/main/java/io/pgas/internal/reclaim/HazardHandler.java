package io.pgas.internal.reclaim;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.InvalidPointerException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.RetiredSegments;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * Protects and retires a heap's segments for callers over Aeron.
 *
 * <pre>
 * request:  operation (u8), holder (i64, a {@link RemoteHolder}), ticket (i64), pointer (i64);
 *           to publish, also the address at which the holder listens (text)
 * reply:    what READ_AND_PUBLISH read, or else 0 (i64)
 * </pre>
 */
public final class HazardHandler implements Handler {
    public static final int ID = HandlerIds.HAZARDS;

    static final byte READ_AND_PUBLISH = 0;
    static final byte PUBLISH = 1;
    static final byte WITHDRAW = 2;
    static final byte WITHDRAW_ALL = 3;
    static final byte RETIRE = 4;

    private final FormattedHeap heap;
    private final HazardTable table;
    private final RetiredSegments retired;
    private final HolderLiveness liveness;

    public HazardHandler(FormattedHeap heap) {
        this.heap = heap;
        this.table = new HazardTable(heap);
        this.retired = new RetiredSegments(heap);
        this.liveness = HolderLiveness.of(heap);
    }

    static ByteBuffer request(byte operation, long holder, long ticket, long pointer) {
        return Wire.allocate(1 + 3 * Long.BYTES)
                .put(operation)
                .putLong(holder)
                .putLong(ticket)
                .putLong(pointer)
                .flip();
    }

    static ByteBuffer publishRequest(byte operation, long holder, long ticket, long pointer, String address) {
        ByteBuffer start = request(operation, holder, ticket, pointer);
        ByteBuffer request = Wire.allocate(start.remaining() + Short.BYTES + address.getBytes(UTF_8).length)
                .put(start);
        Wire.putText(request, address);
        return request.flip();
    }

    /** Tells whether what was read from a word points into the word's own rank, which can then protect it at once. */
    static boolean isLocal(long value, long word) {
        return PointerLayout.namesSegment(value) && PointerLayout.rank(value) == PointerLayout.rank(word);
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        byte operation = request.get();
        long holder = request.getLong();
        long ticket = request.getLong();
        long pointer = request.getLong();
        if (holder >= 0) {
            throw new IllegalArgumentException(holder + " does not name a caller over Aeron");
        }
        if (operation == READ_AND_PUBLISH || operation == PUBLISH) {
            liveness.onClaim(holder, Wire.getText(request), System.nanoTime());
        }
        ByteBuffer reply = Wire.allocate(Long.BYTES);
        switch (operation) {
            case READ_AND_PUBLISH -> reply.putLong(0, readAndPublish(holder, ticket, checked(pointer)));
            case PUBLISH -> table.claim(holder, ticket, PointerLayout.start(checked(pointer)));
            case WITHDRAW -> table.free(holder, ticket);
            case WITHDRAW_ALL -> table.freeAll(other -> other == holder);
            case RETIRE -> retired.add(checked(pointer));
            default -> throw new IllegalArgumentException("unknown operation " + operation + " on guards");
        }
        return reply;
    }

    private long readAndPublish(long holder, long ticket, long word) {
        long value = read(word);
        while (isLocal(value, word)) {
            long segment = PointerLayout.start(value);
            long record = table.claim(holder, ticket, segment);
            boolean confirmed = false;
            try {
                value = read(word);
                confirmed = PointerLayout.start(value) == segment;
                if (confirmed) {
                    break;
                }
            } finally {
                if (!confirmed) {
                    table.free(record);
                }
            }
        }
        return value;
    }

    private long read(long word) {
        return heap.access().word(WordOp.GET, word, 0, 0);
    }

    private long checked(long pointer) {
        if (!PointerLayout.namesSegment(pointer) || PointerLayout.rank(pointer) != heap.rank()) {
            throw new InvalidPointerException(
                    PointerLayout.describe(pointer) + " names nothing on rank " + heap.rank());
        }
        return pointer;
    }
}

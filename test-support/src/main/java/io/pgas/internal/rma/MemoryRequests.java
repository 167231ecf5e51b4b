package io.pgas.internal.rma;

import io.pgas.internal.heap.WordOp;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Lets tests in other packages make the requests that {@link MemoryHandler} takes, with the production code. */
public final class MemoryRequests {
    public static final int SERVICE = MemoryHandler.ID;
    public static final int PIECE_BYTES = Transfer.PIECE_BYTES;

    private static final int BYTES = 32;

    private MemoryRequests() {}

    public static ByteBuffer word(int operation, long pointer, long value, long expected) {
        ByteBuffer request = begin(Words.MOST_REQUEST_BYTES, Long.BYTES);
        Words.encode(request, operation, pointer, value, expected);
        return request.flip();
    }

    /** Returns the previous value in the reply to a {@link #word}, or throws its refusal. */
    public static long previous(ByteBuffer reply) {
        return MemoryHandler.result(reply).getLong();
    }

    public static ByteBuffer get(long pointer, int length) {
        return request(Transfer.contiguous(Transfer.GET, pointer, length, 0, 0, 0), local(new byte[length]));
    }

    public static ByteBuffer put(long pointer, byte[] bytes) {
        return request(Transfer.contiguous(Transfer.PUT, pointer, bytes.length, 0, 0, 0), local(bytes));
    }

    public static void copy(Route route, boolean isGet, long pointer, byte[] bytes) {
        Transfer transfer = Transfer.contiguous(isGet ? Transfer.GET : Transfer.PUT, pointer, bytes.length, 0, 0, 0);
        new RemoteTransfers().run(route, transfer, local(bytes));
    }

    /** Returns a request of each kind, none of which reaches beyond 64 bytes from {@code pointer}. */
    public static List<ByteBuffer> oneOfEach(long pointer) {
        List<ByteBuffer> requests = new ArrayList<>();
        ByteBuffer words = begin(2 * Words.MOST_REQUEST_BYTES, BYTES);
        Words.encode(words, WordOp.COMPARE_AND_EXCHANGE, pointer, 1, 0);
        Words.encode(words, WordOp.ADD | Words.QUIET | Words.SIGNAL, pointer, 1, 0);
        requests.add(words.flip());
        MemorySegment local = MemorySegment.ofArray(new byte[BYTES]);
        for (int kind = Transfer.GET; kind <= Transfer.GET_AND_ACCUMULATE; kind++) {
            int stride = kind < Transfer.ACCUMULATE ? 2 * Long.BYTES : Long.BYTES;
            Transfer transfer = new Transfer(kind, pointer, BYTES, Long.BYTES, stride, 0, pointer, 1);
            requests.add(request(transfer, new Transfer.Local(local, local, Long.BYTES)));
        }
        return requests;
    }

    private static ByteBuffer request(Transfer transfer, Transfer.Local local) {
        ByteBuffer request = begin(transfer.requestBytes(0), transfer.resultBytes(0));
        transfer.encode(request, local, 0);
        return request.flip();
    }

    private static ByteBuffer begin(int requestBytes, int resultBytes) {
        return MemoryHandler.begin(Wire.allocate(MemoryHandler.HEADER_BYTES + requestBytes), resultBytes);
    }

    private static Transfer.Local local(byte[] bytes) {
        return new Transfer.Local(MemorySegment.ofArray(bytes), MemorySegment.ofArray(bytes), bytes.length);
    }
}

package io.pgas.internal.rma;

import io.pgas.internal.heap.WordOp;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Lets tests in other packages make the requests that {@link BatchService} takes, with the production code. */
public final class BatchRequests {
    private static final int BYTES = 32;

    private BatchRequests() {}

    /** Returns a request of each kind, none of which reaches beyond 64 bytes from {@code pointer}. */
    public static List<ByteBuffer> oneOfEach(long pointer) {
        List<ByteBuffer> requests = new ArrayList<>();
        ByteBuffer words = BatchService.requestFor(2 * Words.MOST_REQUEST_BYTES, BYTES);
        Words.encode(words, WordOp.COMPARE_AND_EXCHANGE, pointer, 1, 0);
        Words.encode(words, WordOp.ADD | Words.QUIET | Words.SIGNAL, pointer, 1, 0);
        requests.add(words.flip());
        MemorySegment local = MemorySegment.ofArray(new byte[BYTES]);
        for (int kind = Transfer.GET; kind <= Transfer.GET_AND_ACCUMULATE; kind++) {
            int stride = kind < Transfer.ACCUMULATE ? 2 * Long.BYTES : Long.BYTES;
            Transfer transfer = new Transfer(kind, pointer, BYTES, Long.BYTES, stride, 0, pointer, 1);
            ByteBuffer request = BatchService.requestFor(transfer.requestBytes(0), transfer.resultBytes(0));
            transfer.encode(request, new Transfer.Local(local, local, Long.BYTES), 0);
            requests.add(request.flip());
        }
        return requests;
    }
}

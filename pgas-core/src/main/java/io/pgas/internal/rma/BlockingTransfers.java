package io.pgas.internal.rma;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;

/** Does each operation before it returns. Only the calling thread touches the user's memory, which may be confined to it. */
public abstract class BlockingTransfers extends AbstractTransfers {
    /** Returns the route to a pointer's rank, or refuses a pointer that names none. */
    protected abstract Route routeTo(long pointer);

    public final long getAndAccumulateLong(GlobalPtr pointer, Reduction reduction, long operand) {
        return getAndUpdate(Words.updating(long.class, reduction), pointer.bits(), operand);
    }

    public final int getAndAccumulateInt(GlobalPtr pointer, Reduction reduction, int operand) {
        return (int) getAndUpdate(Words.updating(int.class, reduction), pointer.bits(), operand);
    }

    @Override
    final void update(int operation, long pointer, long value) {
        getAndUpdate(operation, pointer, value);
    }

    @Override
    final void transfer(Transfer transfer, Local local) {
        Route route = routeTo(transfer.pointer());
        if (route.heap() instanceof FormattedHeap heap) {
            transfer.apply(heap, local);
            return;
        }
        long start = 0;
        try {
            do {
                ByteBuffer request = BatchService.requestFor(transfer.requestBytes(start), transfer.resultBytes(start));
                transfer.encode(request, local, start);
                transfer.decodeResult(BatchService.call(route, request), local, start);
                start += Transfer.PIECE_BYTES;
            } while (start < transfer.bytes());
        } catch (RuntimeException failure) {
            throw failureOf(transfer, start, failure);
        }
    }

    private long getAndUpdate(int operation, long pointer, long value) {
        Route route = routeTo(pointer);
        if (route.heap() instanceof FormattedHeap heap) {
            return Words.apply(heap, operation, pointer, value, 0);
        }
        ByteBuffer request = BatchService.requestFor(Words.MOST_REQUEST_BYTES, Long.BYTES);
        Words.encode(request, operation, pointer, value, 0);
        return BatchService.call(route, request).getLong();
    }
}

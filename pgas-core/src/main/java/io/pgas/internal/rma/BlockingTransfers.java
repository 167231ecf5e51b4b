package io.pgas.internal.rma;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;

/** Does each operation before it returns. The user's memory may be confined to the calling thread. */
public abstract class BlockingTransfers extends AbstractTransfers {
    private final RemoteTransfers remote = new RemoteTransfers();

    /** Returns the route to a pointer's rank, or refuses a pointer that names none. */
    protected abstract Route routeTo(long pointer);

    public final long getAndAccumulateLong(GlobalPtr pointer, Reduction reduction, long operand) {
        return getAndUpdate(Words.updating(long.class, reduction), pointer.bits(), operand);
    }

    public final int getAndAccumulateInt(GlobalPtr pointer, Reduction reduction, int operand) {
        return (int) getAndUpdate(Words.updating(int.class, reduction), pointer.bits(), operand);
    }

    /** Does the same for an element of any type, whose values are given as {@link Updates} has them. */
    public final long getAndAccumulateBits(Class<?> type, GlobalPtr pointer, Reduction reduction, long operand) {
        return getAndUpdate(Words.updating(type, reduction), pointer.bits(), operand);
    }

    /** Does an {@link IndexedTransfer} with these operands, or into this room. */
    public final void indexed(IndexedTransfer transfer, MemorySegment elements) {
        transfer.run(this::routeTo, elements);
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
        } else {
            remote.run(route, transfer, local);
        }
    }

    /** Copies from a heap that is not mapped. */
    protected final void getByMessage(Route route, long pointer, MemorySegment into) {
        long bytes = into.byteSize();
        remote.run(route, Transfer.contiguous(Transfer.GET, pointer, bytes, 0, 0, 0), new Local(NOTHING, into, bytes));
    }

    /** Copies to a heap that is not mapped. */
    protected final void putByMessage(Route route, long pointer, MemorySegment from) {
        long bytes = from.byteSize();
        remote.run(route, Transfer.contiguous(Transfer.PUT, pointer, bytes, 0, 0, 0), new Local(from, NOTHING, bytes));
    }

    private long getAndUpdate(int operation, long pointer, long value) {
        Route route = routeTo(pointer);
        return route.heap() instanceof FormattedHeap heap
                ? Words.apply(heap, operation, pointer, value, 0)
                : MemoryHandler.callWord(route, operation, pointer, value, 0);
    }
}

package io.pgas.internal.rma;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Strides;
import io.pgas.Transfers;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.rma.Transfer.Local;
import java.lang.foreign.MemorySegment;

/** Checks the arguments of {@link Transfers} and puts each as an operation of {@link Words} or as a {@link Transfer}. */
public abstract non-sealed class AbstractTransfers implements Transfers {
    static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

    /** Never started: it stands for whichever thread drives the network. */
    private static final Thread ANOTHER_THREAD = Thread.ofPlatform()
            .name("pgas-unstarted")
            .inheritInheritableThreadLocals(false)
            .unstarted(() -> {});

    /** Does or starts an operation on a word, whose previous value is of no interest. */
    abstract void update(int operation, long pointer, long value);

    /** Does or starts a transfer. */
    abstract void transfer(Transfer transfer, Local local);

    @Override
    public final void get(GlobalPtr pointer, Span into, Strides strides) {
        strided(Transfer.GET, pointer, into, strides);
    }

    @Override
    public final void put(GlobalPtr pointer, Span from, Strides strides) {
        strided(Transfer.PUT, pointer, from, strides);
    }

    @Override
    public final void accumulateLong(GlobalPtr pointer, Reduction reduction, long operand) {
        update(Words.updating(long.class, reduction), pointer.bits(), operand);
    }

    @Override
    public final void accumulateInt(GlobalPtr pointer, Reduction reduction, int operand) {
        update(Words.updating(int.class, reduction), pointer.bits(), operand);
    }

    @Override
    public final void accumulateFloat(GlobalPtr pointer, Reduction reduction, float operand) {
        update(Words.updating(float.class, reduction), pointer.bits(), Float.floatToRawIntBits(operand));
    }

    @Override
    public final void accumulateDouble(GlobalPtr pointer, Reduction reduction, double operand) {
        update(Words.updating(double.class, reduction), pointer.bits(), Double.doubleToRawLongBits(operand));
    }

    @Override
    public final void accumulate(GlobalPtr pointer, Reduction reduction, Span operands) {
        int update = Updates.of(operands.element().carrier(), reduction);
        contiguous(Transfer.ACCUMULATE, pointer, update, operands.segment(), NOTHING);
    }

    @Override
    public final void getAndAccumulate(GlobalPtr pointer, Reduction reduction, Span operands, Span previous) {
        Class<?> type = operands.element().carrier();
        if (previous.element().carrier() != type || previous.length() != operands.length()) {
            throw new IllegalArgumentException(
                    "the operands are " + operands + ", so the previous values need the same, not " + previous);
        }
        int update = Updates.of(type, reduction);
        contiguous(Transfer.GET_AND_ACCUMULATE, pointer, update, operands.segment(), writable(previous.segment()));
    }

    @Override
    public final void signal(GlobalPtr signal, Reduction reduction, long operand) {
        update(Words.updating(long.class, reduction) | Words.SIGNAL, signal.bits(), operand);
    }

    @Override
    public final void putSignal(GlobalPtr pointer, Span from, GlobalPtr signal, Reduction reduction, long operand) {
        int update = Updates.of(long.class, reduction);
        if (!PointerLayout.namesSegment(signal.bits())) {
            // Has it refused the way that any other null or poison is.
            signal(signal, reduction, operand);
            return;
        }
        if (signal.rank() != pointer.rank() && PointerLayout.namesSegment(pointer.bits())) {
            throw new IllegalArgumentException("the data goes to rank " + pointer.rank() + " but the signal to rank "
                    + signal.rank() + "; put, flush and then signal to tell another rank");
        }
        long bytes = from.segment().byteSize();
        Transfer transfer =
                Transfer.contiguous(Transfer.PUT_SIGNAL, pointer.bits(), bytes, update, signal.bits(), operand);
        transfer(transfer, new Local(from.segment(), NOTHING, bytes));
    }

    final void contiguous(int kind, GlobalPtr pointer, int update, MemorySegment source, MemorySegment destination) {
        long bytes = Math.max(source.byteSize(), destination.byteSize());
        transfer(Transfer.contiguous(kind, pointer.bits(), bytes, update, 0, 0), new Local(source, destination, bytes));
    }

    static MemorySegment writable(MemorySegment destination) {
        if (destination.isReadOnly()) {
            throw new IllegalArgumentException("the destination is read-only");
        }
        return destination;
    }

    /** Tells whether any thread that drives the network can read some memory as it is, with no risk of a fault in a mapped file. */
    public static boolean canLend(MemorySegment memory) {
        return !memory.isMapped() && !isConfined(memory);
    }

    public static boolean isConfined(MemorySegment memory) {
        return !memory.isAccessibleBy(ANOTHER_THREAD);
    }

    private void strided(int kind, GlobalPtr pointer, Span span, Strides strides) {
        boolean isGet = kind == Transfer.GET;
        MemorySegment source = isGet ? NOTHING : span.segment();
        MemorySegment destination = isGet ? writable(span.segment()) : NOTHING;
        if (strides.blocks() == 0 || strides.blockLength() == 0) {
            contiguous(kind, pointer, 0, NOTHING, NOTHING);
            return;
        }
        long reach = (strides.blocks() - 1) * strides.localStride() + strides.blockLength();
        if (reach > span.length()) {
            throw new IllegalArgumentException(strides + " needs " + reach + " elements, but the span is " + span);
        }
        long elementBytes = span.element().byteSize();
        long blockBytes = strides.blockLength() * elementBytes;
        long stride = strides.remoteStride() * elementBytes;
        transfer(
                new Transfer(kind, pointer.bits(), strides.blocks() * blockBytes, blockBytes, stride, 0, 0, 0),
                new Local(source, destination, strides.localStride() * elementBytes));
    }
}

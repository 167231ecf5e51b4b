package io.pgas.internal.rma;

import io.pgas.GlobalPtr;
import io.pgas.PgasException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.WordAccess;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Starts each operation, and leaves its failure to a {@link PendingGroup}'s future or else to a flush. */
class StartedTransfers extends AbstractTransfers {
    final Lanes lanes;
    private final @Nullable PendingGroup group;

    StartedTransfers(Lanes lanes, @Nullable PendingGroup group) {
        this.lanes = lanes;
        this.group = group;
    }

    @Override
    public final void get(GlobalPtr pointer, MemorySegment into) {
        contiguous(Transfer.GET, pointer, 0, NOTHING, writable(into));
    }

    @Override
    public final void put(GlobalPtr pointer, MemorySegment from) {
        contiguous(Transfer.PUT, pointer, 0, from, NOTHING);
    }

    @Override
    public final void putLong(GlobalPtr pointer, long value) {
        update(WordOp.SET, pointer.bits(), value);
    }

    @Override
    public final void putInt(GlobalPtr pointer, int value) {
        update(WordOp.INT + WordOp.SET, pointer.bits(), value);
    }

    @Override
    final void update(int operation, long pointer, long value) {
        checkGroupOpen();
        try {
            WordAccess access = lanes.mapped[PointerLayout.rank(pointer)];
            if (access != null && operation < Words.PLAIN) {
                access.word(operation, pointer, value, 0);
            } else {
                routeUpdate(operation, pointer, value);
            }
        } catch (PgasException failure) {
            report(pointer, failure);
        }
    }

    @Override
    final void transfer(Transfer transfer, Local local) {
        checkGroupOpen();
        if (isConfined(local.destination())) {
            throw new IllegalArgumentException("a non-blocking operation cannot fill memory that is confined to one"
                    + " thread; use an array, Arena.ofShared() or Arena.ofAuto(), or the blocking call");
        }
        try {
            Route route = lanes.routing.apply(transfer.pointer());
            if (route.heap() instanceof FormattedHeap heap) {
                transfer.apply(heap, local);
            } else {
                new TransferInFlight(lanes.to(transfer.pointer()), transfer, local, group).start(route);
            }
        } catch (PgasException failure) {
            report(transfer.pointer(), failure);
        }
    }

    private void routeUpdate(int operation, long pointer, long value) {
        Route route = lanes.routing.apply(pointer);
        if (route.heap() instanceof FormattedHeap heap) {
            Words.apply(heap, operation, pointer, value, 0);
            return;
        }
        if (group != null) {
            group.expect();
        }
        lanes.to(pointer).addWord(route, operation | Words.QUIET, pointer, value, 0, group);
    }

    private void checkGroupOpen() {
        if (group != null) {
            group.checkOpen();
        }
    }

    private void report(long pointer, PgasException failure) {
        if (group == null) {
            lanes.failures.keep(PointerLayout.rank(pointer), failure);
        } else {
            group.note(failure);
        }
    }
}

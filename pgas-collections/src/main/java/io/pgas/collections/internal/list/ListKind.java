package io.pgas.collections.internal.list;

import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import java.util.Map;

/** Declares the list: a {@link ListPart} on every rank. The descriptor's parameter is its home rank. */
public final class ListKind extends Kind {
    public static final Kind INSTANCE = new ListKind();

    /** For {@link java.util.ServiceLoader}. */
    public ListKind() {
        super(2, "list", 1);
    }

    @Override
    protected OperationTable<?> operations() {
        return ListOperations.TABLE;
    }

    @Override
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.ofEntries(ElementCount.of(pool, heap.rank()));
    }

    @Override
    public Contents contents() {
        return new ListContents();
    }

    @Override
    public Tracer tracer(Pool pool, Heap heap, Descriptor descriptor) {
        return new SlotTracer(pool, heap.rank(), descriptor.placement().endRank());
    }

    @Override
    public void sweepAcrossRanks(Structure structure, Map<Integer, Tally> tallies) {
        ListSweep.run(structure, tallies);
    }

    @Override
    public Relocator relocator(Pool pool, Heap heap) {
        return new ListRelocator(pool, heap.rank());
    }
}

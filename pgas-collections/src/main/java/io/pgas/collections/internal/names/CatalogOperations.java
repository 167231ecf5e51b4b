package io.pgas.collections.internal.names;

import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerProvider;
import io.pgas.internal.wire.Wire;
import java.util.List;

/** What can be done to a rank's {@link Catalog}. A registration in a request says only as much as that operation needs. */
public final class CatalogOperations implements HandlerProvider {
    private static final int ID = 16;

    private static final Form<Registration> REGISTRATION = new Form<>(
            (out, it) -> out.put(Descriptor.FORM, it.descriptor())
                    .putLong(it.token())
                    .putConstant(it.stage()),
            in -> new Registration(Descriptor.FORM.read(in), Wire.getLong(in), Wire.getConstant(in, Stage.values())));

    private static final Form<List<Registration>> REGISTRATIONS = REGISTRATION.list(Integer.MAX_VALUE);
    private static final Form<Catalog.Listing> LISTING = new Form<>(
            (out, it) -> out.put(REGISTRATIONS, it.registrations()).putLong(it.next()),
            in -> new Catalog.Listing(REGISTRATIONS.read(in), Wire.getLong(in)));

    static final OperationTable<Heap> TABLE = new OperationTable<>(ID, (heap, _, _) -> heap);

    static final Operation<Heap, String, Registration> FIND =
            TABLE.add(Form.TEXT, REGISTRATION, (heap, name) -> catalog(heap).find(name));
    static final Operation<Heap, Registration, Registration> REGISTER =
            TABLE.add(REGISTRATION, REGISTRATION, (heap, it) -> catalog(heap).register(it.descriptor(), it.stage()));
    static final Operation<Heap, Registration, None> CONFIRM = TABLE.addAction(
            REGISTRATION, (heap, it) -> catalog(heap).confirm(it.descriptor().name(), it.token()));
    static final Operation<Heap, Registration, Boolean> ADVANCE = TABLE.add(
            REGISTRATION,
            Form.BOOLEAN,
            (heap, it) -> catalog(heap)
                    .advance(it.descriptor().name(), it.descriptor().id(), it.stage()));
    static final Operation<Heap, Registration, Boolean> END_IF_IN = TABLE.add(
            REGISTRATION,
            Form.BOOLEAN,
            (heap, it) -> catalog(heap)
                    .endIfIn(it.descriptor().name(), it.descriptor().id(), it.stage()));
    static final Operation<Heap, Long, Catalog.Listing> LIST = TABLE.add(
            new Form<Long>(Output::putLong, Wire::getLong),
            LISTING,
            (heap, from) -> catalog(heap).listFrom(from));
    static final Operation<Heap, Descriptor, None> DROP =
            TABLE.addAction(Descriptor.FORM, (heap, it) -> catalog(heap).drop(it.name(), it.id()));
    static final Operation<Heap, None, Inventory> INVENTORY =
            TABLE.add(Form.NONE, Inventory.FORM, (heap, _) -> Inventory.take(heap));

    /** For {@link java.util.ServiceLoader}. */
    public CatalogOperations() {}

    static Shard<Heap> shard(Cluster cluster, int rank) {
        return Shard.ofHeap(cluster, rank, TABLE);
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Handler create(Heap heap) {
        return TABLE.handlerOn(heap);
    }

    private static Catalog catalog(Heap heap) {
        return new Catalog(Pools.of(heap));
    }
}

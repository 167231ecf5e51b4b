package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.shard.Condition;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.wire.Wire;
import java.util.List;

/** What can be done to a queue's shard. */
public final class QueueOperations {
    public static final OperationTable<Fifo> TABLE = QueueKind.INSTANCE.newTable((pool, heap, capacity) -> {
        Wire.require(capacity > 0, "the capacity");
        return new Fifo(pool, heap.events(), capacity);
    });

    private static final Form<List<byte[]>> BATCH = Form.BYTES.list(Batches.MAX_ELEMENTS);
    private static final Operation<Fifo, byte[], None> UNDO_POLL =
            TABLE.addAction(Form.BYTES, (queue, element) -> queue.giveBack(List.of(element)));

    static final Operation<Fifo, byte[], Boolean> OFFER = TABLE.add(Form.BYTES, Form.BOOLEAN, Fifo::offer);
    static final Operation<Fifo, List<byte[]>, Integer> OFFER_ALL = TABLE.add(BATCH, Form.INT, Fifo::offerAll);
    static final Operation<Fifo, List<byte[]>, Integer> GIVE_BACK = TABLE.add(BATCH, Form.INT, Fifo::giveBack);
    static final Operation<Fifo, None, byte[]> POLL =
            TABLE.addUndoable(Form.NONE, Form.BYTES, (queue, _) -> queue.poll(), UNDO_POLL);
    static final Operation<Fifo, Integer, List<byte[]>> DRAIN = TABLE.add(Form.INT, BATCH, Fifo::drain);
    static final Operation<Fifo, None, byte[]> PEEK = TABLE.add(Form.NONE, Form.BYTES, (queue, _) -> queue.peek());
    static final LongOperation<Fifo> SIZE = TABLE.addLong((queue, _, _, _) -> queue.size());
    static final Operation<Fifo, Scan, Scan> STEP = Scan.addStep(TABLE, Fifo::step);

    public static final Condition<Fifo> HAS_ELEMENT = TABLE.addCondition(Fifo::watchForElement);
    static final Condition<Fifo> HAS_ROOM = TABLE.addCondition(Fifo::watchForRoom);

    private QueueOperations() {}
}

package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListPart.Census;
import io.pgas.collections.internal.list.ListPart.Tip;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.wire.Wire;
import java.util.List;

/** What can be done to a list's shard. A request may name any node, but store only a pointer that is well formed. */
public final class ListOperations {
    /** The arguments of {@link ListPart#advanceTail}. */
    record Move(long from, long to) {}

    /** The arguments of {@link ListPart#bypass}. */
    record Bypass(long before, long node, long successor) {}

    private static final Form<Move> MOVE = new Form<Move>(
                    (out, it) -> out.putLong(it.from).putLong(it.to),
                    in -> new Move(Wire.getLong(in), Wire.getLong(in)))
            .checked(it -> it.to == Scan.HEAD || NodePointer.isWellFormed(it.to), "a node's pointer");
    private static final Form<Bypass> BYPASS_FORM = new Form<>(
            (out, it) -> out.putLong(it.before).putLong(it.node).putLong(it.successor),
            in -> new Bypass(Wire.getLong(in), checked(Wire.getLong(in)), checked(Wire.getLong(in))));
    private static final Form<Tip> TIP = new Form<>(
            (out, tip) -> out.putLong(tip.node()).putLong(tip.order()),
            in -> new Tip(Wire.getLong(in), Wire.getLong(in)));
    private static final Form<Integer> SLOT = Form.INT.checked(slot -> slot >>> NodePointer.SLOT_BITS == 0, "a slot");
    private static final Form<List<Place>> PLACES = Place.FORM.list(Batches.MAX_ELEMENTS);
    private static final Form<Census> CENSUS_FORM = new Form<>(
            (out, it) -> out.put(PLACES, it.nodes()).putInt(it.next()),
            in -> new Census(PLACES.read(in), Wire.getInt(in)));

    public static final OperationTable<ListPart> TABLE =
            ListKind.INSTANCE.newTable((pool, heap, _) -> new ListPart(pool, heap.rank()));

    public static final LongOperation<ListPart> CREATE =
            TABLE.addLong((part, order, _, element) -> part.create(element, order));
    static final LongOperation<ListPart> CREATE_REMOVED =
            TABLE.addLong((part, order, _, _) -> part.createRemoved(order));
    static final LongOperation<ListPart> REORDER =
            TABLE.addLong((part, node, order, _) -> part.reorder(node, order) ? 1 : 0);
    static final LongOperation<ListPart> APPEND =
            TABLE.addLong((part, last, node, _) -> part.append(last, checked(node)));
    static final Operation<ListPart, Move, Tip> ADVANCE_TAIL =
            TABLE.add(MOVE, TIP, (part, it) -> part.advanceTail(it.from, it.to));
    static final Operation<ListPart, Bypass, Boolean> BYPASS =
            TABLE.add(BYPASS_FORM, Form.BOOLEAN, (part, it) -> part.bypass(it.before, it.node, it.successor));
    static final Operation<ListPart, Long, None> FREE =
            TABLE.addAction(new Form<Long>(Output::putLong, in -> checked(Wire.getLong(in))), ListPart::free);
    static final Operation<ListPart, Scan, Scan> WALK = Scan.addStep(TABLE, ListPart::walk);
    static final Operation<ListPart, Integer, Census> CENSUS = TABLE.add(SLOT, CENSUS_FORM, ListPart::census);
    static final Operation<ListPart, Place, Boolean> DISCARD = TABLE.add(
            Place.FORM.checked(it -> NodePointer.isWellFormed(it.node()), "a node's pointer"),
            Form.BOOLEAN,
            ListPart::discard);

    private ListOperations() {}

    private static long checked(long node) {
        Wire.require(NodePointer.isWellFormed(node), "a node's pointer");
        return node;
    }
}

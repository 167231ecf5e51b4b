package io.pgas.collections.internal.chain;

import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * One thread's walk along a {@link Chain}: what it looks for, how far it has come and what it has found. A step on a mapped
 * heap updates it in place; a shipped step works on a copy and sends the progress back.
 *
 * <p>The walk resumes from its <em>anchor</em>, the last element that it saw in place. If that has since been removed, it
 * starts over, and skips by order what it has already dealt with. So it meets each element at most once, in order, and meets
 * every element that stays in the chain throughout.
 */
public final class Scan {
    /** Names the sentinel. */
    public static final long HEAD = 0;

    private static final byte[] NOTHING = {};
    private static final Goal[] GOALS = Goal.values();

    /** The order is part of the wire format. */
    private enum Goal {
        FETCH,
        COUNT,
        FIND,
        REMOVE_EQUAL,
        REMOVE_ORDER,
        REMOVE_ALL,
        LOCATE
    }

    /** A node as the chain names it, and its order. */
    public record Place(long node, long order) {
        public static final Place START = new Place(HEAD, 0);
        public static final Form<Place> FORM = new Form<>(
                (out, place) -> out.putLong(place.node).putLong(place.order),
                in -> new Place(Wire.getLong(in), Wire.getLong(in)));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Fetched(Place place, byte[] element) {}

    private static final Form<List<Fetched>> FETCHED = new Form<Fetched>(
                    (out, it) -> out.put(Place.FORM, it.place).putBytes(it.element),
                    in -> new Fetched(Place.FORM.read(in), Form.BYTES.read(in)))
            .list(Integer.MAX_VALUE);

    private final Goal goal;
    private final long wanted;
    private final byte[] sought;
    private final List<Fetched> fetched = new ArrayList<>();
    private long anchor;
    private long anchorOrder;
    private long after;
    private long next;
    private long gone;
    private long beyond;
    private long matches;
    private int fetchedBytes;
    private boolean ended;

    private Scan(Goal goal, long wanted, byte[] sought, Place anchor, long after) {
        this.goal = goal;
        this.wanted = wanted;
        this.sought = sought;
        this.anchor = anchor.node();
        this.anchorOrder = anchor.order();
        this.next = anchor.node();
        this.after = after;
    }

    /** Fetches at most {@code limit} elements whose order exceeds {@code after}, and fewer if they are large. */
    public static Scan fetch(Place anchor, long after, int limit) {
        return new Scan(Goal.FETCH, limit, NOTHING, anchor, after);
    }

    /** Fetches the places of elements, without their bytes. */
    public static Scan locate(Place anchor, int limit) {
        return new Scan(Goal.LOCATE, limit, NOTHING, anchor, anchor.order());
    }

    public static Scan count(long limit) {
        return new Scan(Goal.COUNT, limit, NOTHING, Place.START, 0);
    }

    static Scan find(byte[] element) {
        return new Scan(Goal.FIND, 1, element, Place.START, 0);
    }

    public static Scan removeFirst(byte[] element) {
        return new Scan(Goal.REMOVE_EQUAL, 1, element, Place.START, 0);
    }

    /** Removes the element of that order, which comes after {@code anchor}, if it is still there. */
    static Scan removeAt(Place anchor, long order) {
        return new Scan(Goal.REMOVE_ORDER, 1, NOTHING, anchor, order - 1);
    }

    static Scan removeAll() {
        return new Scan(Goal.REMOVE_ALL, Long.MAX_VALUE, NOTHING, Place.START, 0);
    }

    public boolean isFinished() {
        return ended || matches >= wanted || fetchedBytes >= Batches.FULL_BYTES;
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Returns how many elements were fetched, counted, found or removed. */
    public long matches() {
        return matches;
    }

    public List<Fetched> fetched() {
        return fetched;
    }

    public long anchor() {
        return anchor;
    }

    public long anchorOrder() {
        return anchorOrder;
    }

    /** Returns the node to visit next, in a chain that spans heaps. */
    public long next() {
        return next;
    }

    /** Returns the successor of {@link #next} if that was found removed and is to be unlinked, and otherwise 0. */
    public long beyond() {
        return beyond;
    }

    /**
     * Deals with the protected node at {@code address}, which the chain calls {@code node} and has just seen unmarked.
     * Returns true if the chain is to remove it, and to report a success with {@link #countRemoval}.
     */
    public boolean visit(Memory memory, long address, long node) {
        return visit(memory, address, node, Node.order(memory, address));
    }

    /** Does the same for a chain whose stored orders are not those that a scan goes by. */
    public boolean visit(Memory memory, long address, long node, long order) {
        if (order > after) {
            if (goal == Goal.REMOVE_ORDER && order != after + 1) {
                // The anchor stays before the order sought, where the caller may resume.
                ended = true;
                return false;
            }
            if ((goal != Goal.FIND && goal != Goal.REMOVE_EQUAL) || Node.holds(memory, address, sought)) {
                if (goal == Goal.REMOVE_EQUAL || goal == Goal.REMOVE_ORDER || goal == Goal.REMOVE_ALL) {
                    return true;
                }
                matches++;
                if (goal == Goal.FETCH) {
                    keep(new Fetched(new Place(node, order), Node.element(memory, address)));
                    ReplyLimit.check(fetchedBytes);
                } else if (goal == Goal.LOCATE) {
                    keep(new Fetched(new Place(node, order), NOTHING));
                }
            }
            after = order;
        }
        anchor = node;
        anchorOrder = order;
        return false;
    }

    public void countRemoval() {
        matches++;
    }

    /** Notes that no element follows. */
    public void end() {
        ended = true;
    }

    /** Goes back to the sentinel, because the anchor has been removed. */
    public void restart() {
        anchor = HEAD;
        anchorOrder = 0;
        goTo(HEAD);
    }

    /**
     * Goes back, because {@link #next} has been freed. It had been unlinked before, so no link that is read from now on
     * names it, unless the chain is broken.
     */
    public void retreat() {
        Damage.require(next != gone, "a list's link leads to a node that does not exist, as after the loss of a heap");
        gone = next;
        if (next == anchor) {
            restart();
        } else {
            goTo(anchor);
        }
    }

    public void goTo(long node) {
        stopAtRemoved(node, Node.END);
    }

    /** Notes that {@code node}, which followed the anchor, is to be unlinked. */
    public void stopAtRemoved(long node, long successor) {
        next = node;
        beyond = successor;
    }

    /** Adds the operation that takes a scan one step further. Its result is for {@link #absorb}. */
    public static <A> Operation<A, Scan, Scan> addStep(OperationTable<A> table, BiConsumer<A, Scan> step) {
        return table.add(
                new Form<>(Scan::writeRequest, Scan::readRequest),
                new Form<>(Scan::writeProgress, Scan::readProgress),
                (chain, scan) -> {
                    step.accept(chain, scan);
                    return scan;
                });
    }

    /** Takes over the result of a step: this very scan, or the progress of a copy. */
    @SuppressWarnings("ReferenceEquality")
    public void absorb(Scan progress) {
        if (progress != this) {
            anchor = progress.anchor;
            anchorOrder = progress.anchorOrder;
            after = progress.after;
            next = progress.next;
            gone = progress.gone;
            beyond = progress.beyond;
            ended = progress.ended;
            matches += progress.matches;
            progress.fetched.forEach(this::keep);
        }
    }

    private static void writeRequest(Output out, Scan scan) {
        out.putConstant(scan.goal).putLong(scan.wanted - scan.matches).putBytes(scan.sought);
        scan.writeCursor(out);
    }

    private static Scan readRequest(ByteBuffer in) {
        Scan scan = readCursor(Wire.getConstant(in, GOALS), Wire.getLong(in), Form.BYTES.read(in), in);
        Wire.require(scan.wanted > 0 && scan.after >= 0, "a scan's limit or order");
        return scan;
    }

    private static void writeProgress(Output out, Scan scan) {
        scan.writeCursor(out);
        out.putLong(scan.beyond)
                .put(Form.BOOLEAN, scan.ended)
                .putLong(scan.matches)
                .put(FETCHED, scan.fetched);
    }

    private static Scan readProgress(ByteBuffer in) {
        Scan progress = readCursor(Goal.FETCH, 0, NOTHING, in);
        progress.beyond = Wire.getLong(in);
        progress.ended = Form.BOOLEAN.read(in);
        progress.matches = Wire.getLong(in);
        progress.fetched.addAll(FETCHED.read(in));
        return progress;
    }

    private void writeCursor(Output out) {
        out.putLong(anchor).putLong(anchorOrder).putLong(after).putLong(next).putLong(gone);
    }

    private static Scan readCursor(Goal goal, long wanted, byte[] sought, ByteBuffer in) {
        Scan scan = new Scan(goal, wanted, sought, Place.FORM.read(in), Wire.getLong(in));
        scan.next = Wire.getLong(in);
        scan.gone = Wire.getLong(in);
        return scan;
    }

    private void keep(Fetched each) {
        fetched.add(each);
        fetchedBytes += each.element().length;
    }
}

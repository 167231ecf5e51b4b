package io.pgas.collections.internal.chain;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One thread's walk along a {@link Chain}: what it looks for, how far it has come and what it has found. A step on a mapped
 * heap updates it in place; a shipped step works on a copy and sends the progress back.
 *
 * <p>The walk resumes from its <em>anchor</em>, the last element that it saw in place. If that has since been removed, it
 * starts over, and skips by order what it has already dealt with. So it meets each element at most once, in order, and meets
 * every element that stays in the chain throughout.
 *
 * <pre>
 * cursor    anchor:8 | the anchor's order:8 | the last order dealt with:8 | next:8 | the last node found gone:8
 * request   cursor | goal:1 | matches still wanted:8 | the element sought
 * progress  cursor | beyond:8 | ended:1 | matches:8 | for each element fetched: node:8 | order:8 | the element
 * </pre>
 */
public final class Scan {
    /** Names the sentinel. */
    public static final long HEAD = 0;

    private static final int CURSOR_BYTES = 5 * Long.BYTES;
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
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Fetched(Place place, byte[] element) {}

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

    public int requestBytes() {
        return CURSOR_BYTES + 1 + Long.BYTES + Wire.sizeOf(sought);
    }

    public ByteBuffer putRequest(ByteBuffer message) {
        Wire.putConstant(putCursor(message), goal).putLong(wanted - matches);
        return Wire.putBytes(message, sought);
    }

    public static Scan fromRequest(ByteBuffer message) {
        var anchor = new Place(Wire.getLong(message), Wire.getLong(message));
        long after = Wire.getLong(message);
        long next = Wire.getLong(message);
        long gone = Wire.getLong(message);
        Goal goal = Wire.getConstant(message, GOALS);
        long wanted = Wire.getLong(message);
        Wire.require(wanted > 0 && after >= 0, "a scan's limit or order");
        var scan = new Scan(goal, wanted, Batches.get(message), anchor, after);
        scan.goTo(next);
        scan.gone = gone;
        return scan;
    }

    public ByteBuffer progress() {
        int perElement = 2 * Long.BYTES + Integer.BYTES;
        ByteBuffer message =
                Wire.allocate(CURSOR_BYTES + 2 * Long.BYTES + 1 + fetched.size() * perElement + fetchedBytes);
        putCursor(message).putLong(beyond).put((byte) (ended ? 1 : 0)).putLong(matches);
        for (Fetched each : fetched) {
            Wire.putBytes(
                    message.putLong(each.place().node()).putLong(each.place().order()), each.element());
        }
        return message.flip();
    }

    /** Takes over the {@link #progress} of a copy. */
    public void absorb(ByteBuffer progress) {
        anchor = progress.getLong();
        anchorOrder = progress.getLong();
        after = progress.getLong();
        next = progress.getLong();
        gone = progress.getLong();
        beyond = progress.getLong();
        ended = progress.get() != 0;
        matches += progress.getLong();
        while (progress.hasRemaining()) {
            keep(new Fetched(new Place(progress.getLong(), progress.getLong()), Batches.get(progress)));
        }
    }

    private ByteBuffer putCursor(ByteBuffer message) {
        return message.putLong(anchor)
                .putLong(anchorOrder)
                .putLong(after)
                .putLong(next)
                .putLong(gone);
    }

    private void keep(Fetched each) {
        fetched.add(each);
        fetchedBytes += each.element().length;
    }
}

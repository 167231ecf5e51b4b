package io.pgas.internal.cluster;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapId;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether a rank of a service may use the heap that it started with. The pin in its own directory decides, so mapped peers and
 * later starts come to the same answer.
 *
 * <p>A heap that is not pinned there is new, and may stand in for one that was lost with the directory. A copy may be an
 * older one, restored with the directory. Both are on probation, and unused, until every other rank has accepted them or has had a
 * moment to object. An objection counts whenever it comes, and is pinned, so that it outlasts a restart.
 *
 * <p>In a replicated service any heap will do, since the data lies elsewhere. An older copy is still refused, because the rank's
 * other files have then gone back in time too.
 */
public final class OwnHeap {
    private static final long LONGEST_PROBATION_NANOS = 3_000_000_000L;

    private static final String OUTDATED =
            "has come back with an older copy of its files; start it once more, and it refills from the other holders";

    private final RankRecord self;
    private final FormattedHeap heap;
    private final boolean copied;
    private final Neighbours neighbours;
    private final HeapPins pins;
    private final Countdown probation;
    private final BitSet accepters = new BitSet();
    private long age;
    private boolean replicated;
    private boolean isLogged;

    private volatile boolean usable;
    private volatile @Nullable String refusal;

    /**
     * Leaves the heap unusable until the first {@link #review}.
     *
     * @param copied whether the heap is in another file than it was last used in
     * @param timeout the network's, or zero if there is no network for an objection to come over
     */
    public OwnHeap(
            RankRecord self,
            FormattedHeap heap,
            boolean copied,
            Neighbours neighbours,
            Duration timeout,
            LongSupplier clock) {
        this.self = self;
        this.heap = heap;
        this.copied = copied;
        this.neighbours = neighbours;
        this.pins = neighbours.pins();
        this.age = heap.advanceAge();
        this.probation = new Countdown(Math.min(LONGEST_PROBATION_NANOS, timeout.toNanos() / 2), clock);
    }

    public boolean isUsable() {
        return usable;
    }

    /** Says, after "rank N", that this is not the rank's heap; null if it is or may be. */
    public @Nullable String refusal() {
        return refusal;
    }

    /** Makes the heap older and pins that, which gives away every copy that was taken before. The heap must still be mapped. */
    public synchronized void advanceAge() {
        if (refusal == null) {
            age = heap.advanceAge();
            pins.offerAge(self.rank(), self.uuid(), age);
        }
    }

    /** Pins the heap if its probation is over, and compares it with the pins. */
    public synchronized void review() {
        int rank = self.rank();
        boolean proven = replicated || !probation.hasTimeLeft() || isAcceptedByAll();
        if (replicated) {
            pins.replaceHeap(rank, self.heapId());
        } else if (proven) {
            pins.offerHeap(rank, self.heapId());
        }
        pins.offerStart(rank, self.lineage());
        pins.offerAge(rank, self.uuid(), age);
        Pinned pinned = pins.of(rank);
        boolean refused = (!replicated && !HeapId.admits(pinned.heap(), self.heapId()))
                || pinned.isOlderCopy(self.lineage(), self.epoch(), age);
        usable = !refused && HeapId.names(pinned.heap(), self.uuid()) && (usable || proven || !copied);
        refusal = !refused ? null : replicated ? OUTDATED : HeapId.describeLoss(rank, pinned.heap(), self.uuid());
    }

    /** Logs a refusal once. That waits for the number of copies, since with three a new heap is no loss. */
    synchronized void logRefusal(Copies copies) {
        if (refusal != null && !isLogged && !copies.isOpen() && copies.isReplicated() == replicated) {
            isLogged = true;
            System.getLogger("io.pgas").log(Level.ERROR, "rank " + self.rank() + " " + refusal);
        }
    }

    synchronized void onReplicated() {
        if (self.incarnation() == 1) {
            // Generations start from the epoch, so pointers into a heap that this one replaces are refused.
            heap.raiseEpoch(ThreadLocalRandom.current().nextInt(1, HeapId.LAST_EPOCH));
        }
        replicated = true;
        review();
    }

    synchronized void onAcceptedBy(int rank) {
        if (!usable) {
            accepters.set(rank);
            review();
        }
    }

    synchronized void onObjection(Objection objection) {
        if (!replicated) {
            pins.restoreHeap(self.rank(), objection.pin());
        }
        if (objection.start() != 0) {
            pins.restoreStart(self.rank(), objection.start());
        }
        review();
    }

    /** Neighbours, this rank among them, have no pins but those in the directory. */
    private boolean isAcceptedByAll() {
        for (int rank = 0; rank < self.size(); rank++) {
            if (!accepters.get(rank) && neighbours.phase(rank) == Phase.ABSENT) {
                return false;
            }
        }
        return true;
    }
}

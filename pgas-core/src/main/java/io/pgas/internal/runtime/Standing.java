package io.pgas.internal.runtime;

import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.host.Neighbourhood;
import io.pgas.internal.host.Patience;
import io.pgas.internal.protocol.RankRecord;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.BitSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Whether a rank of a service may use the heap that it started with. The pin in its own directory decides, so mapped peers and
 * later starts come to the same answer.
 *
 * <p>A heap that is not pinned there is new, and may stand in for one that was lost with the directory. A copy may be an
 * older one, restored with the directory. Both are on probation, and unused, until every other rank has accepted them or has had a
 * moment to object. An objection counts whenever it comes, and is pinned, so that it outlasts a restart.
 */
final class Standing {
    private static final long LONGEST_PROBATION_NANOS = 3_000_000_000L;

    private final RankRecord self;
    private final Holding holding;
    private final Neighbourhood neighbourhood;
    private final Patience probation;
    private final BitSet accepters = new BitSet();
    private long age;
    private volatile boolean good;
    private volatile @Nullable String loss;

    Standing(Settings settings, RankRecord self, Holding holding, Neighbourhood neighbourhood) {
        this.holding = holding;
        this.self = self;
        this.neighbourhood = neighbourhood;
        long nanos = Math.min(LONGEST_PROBATION_NANOS, settings.timeout().toNanos() / 2);
        this.age = holding.file().heap().advanceAge();
        this.probation = new Patience(Duration.ofNanos(settings.networked() ? nanos : 0));
    }

    /** Returns the epoch of a heap that a rank starts with, given its pin and the loss that the operator accepts. */
    static int epoch(UUID heap, long pin, long acceptedLoss) {
        int epoch = HeapId.names(pin, heap) ? HeapId.epoch(pin) : 0;
        return acceptedLoss == 0 || HeapId.names(acceptedLoss, heap)
                ? epoch
                : Math.max(epoch, HeapId.nextEpoch(acceptedLoss));
    }

    boolean isGood() {
        return good;
    }

    /** Says, after "rank N", that this is not the rank's heap; null if it is or may be. */
    @Nullable
    String loss() {
        return loss;
    }

    synchronized void onAcceptedBy(int rank) {
        if (!good) {
            accepters.set(rank);
            review();
        }
    }

    synchronized void onDisowned(long pin, long start) {
        neighbourhood.restorePin(self.rank(), pin);
        if (start != 0) {
            neighbourhood.restoreStart(self.rank(), start);
        }
        review();
    }

    /** Makes the heap older and pins that, which gives away every copy that was taken before. The heap must still be mapped. */
    synchronized void advanceAge() {
        if (loss == null) {
            age = holding.file().heap().advanceAge();
            neighbourhood.offerAge(self.rank(), self.uuid(), age);
        }
    }

    synchronized void review() {
        int rank = self.rank();
        boolean proven = !probation.hasTimeLeft() || isAcceptedByAll();
        if (proven) {
            neighbourhood.offerPin(rank, self.heapId());
        }
        neighbourhood.offerStart(rank, self.lineage());
        neighbourhood.offerAge(rank, self.uuid(), age);
        HeapPins pins = HeapPins.read(neighbourhood, rank);
        boolean refused =
                !HeapId.admits(pins.heap(), self.heapId()) || pins.isOlderCopy(self.lineage(), self.epoch(), age);
        good = !refused && HeapId.names(pins.heap(), self.uuid()) && (good || proven || !holding.copied());
        String found = refused ? HeapId.describeLoss(rank, pins.heap(), self.uuid()) : null;
        if (found != null && loss == null) {
            System.getLogger("io.pgas").log(Level.ERROR, "rank " + self.rank() + " " + found);
        }
        loss = found;
    }

    /** Neighbours, this rank among them, have no pins but those in the directory. */
    private boolean isAcceptedByAll() {
        for (int rank = 0; rank < self.size(); rank++) {
            if (!accepters.get(rank) && neighbourhood.find(rank) == null) {
                return false;
            }
        }
        return true;
    }
}

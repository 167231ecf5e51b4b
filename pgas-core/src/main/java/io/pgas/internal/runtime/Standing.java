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
 * <p>A heap that is not pinned there is new, and may stand in for one that was lost with the directory. It is on probation, and
 * unused, until every other rank has accepted it or has had a moment to object. An objection counts whenever it comes.
 */
final class Standing {
    private static final long LONGEST_PROBATION_NANOS = 3_000_000_000L;

    private final RankRecord self;
    private final Neighbourhood neighbourhood;
    private final Patience probation;
    private final BitSet accepters = new BitSet();
    private volatile boolean good;
    private volatile @Nullable String loss;

    Standing(Settings settings, RankRecord self, Neighbourhood neighbourhood) {
        this.self = self;
        this.neighbourhood = neighbourhood;
        long nanos = Math.min(LONGEST_PROBATION_NANOS, settings.timeout().toNanos() / 2);
        this.probation = new Patience(Duration.ofNanos(settings.networked() ? nanos : 0));
    }

    /** Returns the epoch of a heap that a rank starts with, given its pin and the loss that the operator accepts. */
    static int epoch(UUID heap, long pin, long acceptedLoss) {
        int epoch = HeapId.names(pin, heap) ? HeapId.epoch(pin) : 0;
        return acceptedLoss == 0 || HeapId.names(acceptedLoss, heap)
                ? epoch
                : Math.max(epoch, Math.min(HeapId.epoch(acceptedLoss) + 1, HeapId.LAST_EPOCH));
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

    synchronized void onDisowned(long pin) {
        neighbourhood.restorePin(self.rank(), pin);
        review();
    }

    synchronized void review() {
        long pin = neighbourhood.pin(self.rank());
        if (HeapId.replaces(self.heapId(), pin) && (!probation.hasTimeLeft() || isAcceptedByAll())) {
            pin = neighbourhood.offerPin(self.rank(), self.heapId());
        }
        good = HeapId.names(pin, self.uuid());
        String found = HeapId.admits(pin, self.heapId()) ? null : HeapId.describeLoss(self.rank(), pin);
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

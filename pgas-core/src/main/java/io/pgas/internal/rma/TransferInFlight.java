package io.pgas.internal.rma;

import io.pgas.RankUnavailableException;
import io.pgas.internal.rma.Transfer.Local;
import io.pgas.internal.route.Pending;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking transfer over the network. Once a piece has failed, the rest are not sent: they might get through on a new
 * connection, and raise a signal for data that never came.
 */
final class TransferInFlight {
    private final Lane lane;
    private final Transfer transfer;
    private final Local local;
    private final @Nullable PendingGroup group;
    private volatile @Nullable RuntimeException firstFailure;

    TransferInFlight(Lane lane, Transfer transfer, Local local, @Nullable PendingGroup group) {
        this.lane = lane;
        this.transfer = transfer;
        this.local = local;
        this.group = group;
    }

    void start(Route route) {
        long start = 0;
        do {
            Piece piece = new Piece(start);
            if (group != null) {
                group.expect();
            }
            try {
                lane.addPiece(route, transfer, local, start, piece);
            } catch (RuntimeException unreadableSource) {
                piece.finish();
                throw unreadableSource;
            }
            start += Transfer.PIECE_BYTES;
        } while (start < transfer.bytes() && firstFailure == null);
    }

    private final class Piece implements ResultListener {
        private final long start;

        Piece(long start) {
            this.start = start;
        }

        @Override
        public void onPacked(Batch batch) {
            if (group != null) {
                group.onPacked(batch);
            }
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            try {
                transfer.decodeResult(reply, local, start);
            } catch (IllegalStateException destinationClosed) {
                report(destinationClosed);
            }
            finish();
        }

        @Override
        public void failed(RuntimeException failure) {
            report(
                    start > 0 && failure instanceof RankUnavailableException lost
                            ? transfer.failureMidway(lost)
                            : failure);
            finish();
        }

        @Override
        public @Nullable Pending<?> future() {
            return group;
        }

        @Override
        public @Nullable RuntimeException cancellation() {
            return firstFailure;
        }

        private void report(RuntimeException failure) {
            if (firstFailure == null) {
                firstFailure = failure;
                if (group == null) {
                    lane.keepForFlush(failure);
                } else {
                    group.note(failure);
                }
            }
        }

        private void finish() {
            if (group != null) {
                group.finishOne();
            }
        }
    }
}

package io.pgas.replication.internal.protocol;

import io.pgas.internal.route.SnapshotRequest.Outcome;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.copy.Snapshot;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * Runs the structures' own operations on a snapshot. Even those that dump may write, to finish what another caller had begun, and
 * later ones count on that. So their changes stay in an overlay that is never applied.
 */
final class SnapshotReader {
    /** About what an overlay keeps for a byte of changes, if those are single words. */
    private static final int KEPT_PER_CHANGED_BYTE = 12;

    private final Snapshot snapshot;
    private final Overlay overlay;
    private final ShardMachine machine;
    private long index;

    SnapshotReader(Snapshot snapshot, Function<Overlay, ShardMachine> machines) {
        this.snapshot = snapshot;
        this.overlay = snapshot.newOverlay();
        this.machine = machines.apply(overlay);
    }

    boolean isOpen() {
        return snapshot.isOpen();
    }

    void close() {
        snapshot.close();
    }

    /** Takes a handler's id and its request, and throws what that does. */
    ByteBuffer read(ByteBuffer request) {
        overlay.begin(++index);
        try {
            return Outcome.DONE.reply(machine.handler(Wire.getByte(request)).serve(request));
        } catch (RuntimeException failure) {
            if (snapshot.isOpen()) {
                throw failure;
            }
            return Outcome.NO_ROOM.reply();
        } finally {
            if (snapshot.isOpen()) {
                endOperation();
            }
        }
    }

    private void endOperation() {
        MessageBuilder changes = new MessageBuilder();
        overlay.writeChanges(changes);
        if (changes.length() == 0) {
            overlay.undo();
        } else {
            overlay.keep();
            snapshot.charge((long) KEPT_PER_CHANGED_BYTE * changes.length());
        }
    }
}

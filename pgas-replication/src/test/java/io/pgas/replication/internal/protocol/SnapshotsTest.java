package io.pgas.replication.internal.protocol;

import static io.pgas.replication.internal.protocol.Trio.RESERVE;
import static io.pgas.replication.internal.protocol.Trio.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.SnapshotRequest;
import io.pgas.internal.route.SnapshotRequest.Outcome;
import io.pgas.internal.route.SnapshotRequest.Step;
import io.pgas.replication.internal.copy.Snapshot;
import org.junit.jupiter.api.Test;

/** What a primary does when the taker of a snapshot dies, or memory runs short. */
class SnapshotsTest {
    private static final int BYTES = 16 << 10;

    private final Trio trio = new Trio();

    @Test
    void aPauseThatIsNotEndedLastsASecondAndVoidsTheAttempt() {
        assertEquals(Outcome.DONE, ask(Step.PAUSE));
        var write = trio.call(0, RESERVE, BYTES);
        trio.run(900);
        assertFalse(write.isDone());
        trio.run(200);
        assertEquals(0, write.resultNow());
        assertEquals(Outcome.UNKNOWN, ask(Step.TAKE));
    }

    @Test
    void aSnapshotIsKeptWhileItIsRenewedAndNoLonger() {
        write(RESERVE);
        long allowed = Snapshots.ALLOWANCE.left();
        assertEquals(Outcome.DONE, ask(Step.PAUSE));
        assertEquals(Outcome.DONE, ask(Step.TAKE));
        write(WRITE);
        trio.run(6000);
        assertEquals(Outcome.DONE, ask(Step.RENEW));
        trio.run(6000);
        assertTrue(Snapshots.ALLOWANCE.left() < allowed);
        trio.run(4100);
        assertEquals(allowed, Snapshots.ALLOWANCE.left());
        assertEquals(Outcome.UNKNOWN, ask(Step.RENEW));
    }

    @Test
    void aSnapshotThatOutgrowsItsAllowanceGivesWayToTheWriter() {
        write(RESERVE);
        write(WRITE);
        Snapshot.Allowance allowance = new Snapshot.Allowance(BYTES / 2);
        Snapshot snapshot = trio.nodes.getFirst().copies.getFirst().newSnapshot(allowance);
        write(WRITE);
        assertFalse(snapshot.isOpen());
        assertEquals(BYTES / 2, allowance.left());
    }

    private void write(int operation) {
        var call = trio.call(0, operation, BYTES);
        trio.run(20);
        assertEquals(0, call.resultNow());
    }

    private Outcome ask(Step step) {
        Reply reply = new Reply();
        trio.caller.submit(0, HandlerIds.SNAPSHOTS, new SnapshotRequest(step, 7).encode(), reply);
        trio.run(20);
        return Outcome.read(reply.get());
    }
}

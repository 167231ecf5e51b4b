package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.shard.Condition;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.wire.Wire;

/** What can be done to a lock's shard. Its parameter is the lease, in milliseconds. */
public final class LockOperations {
    public static final OperationTable<LeasedLock> TABLE = LockKind.INSTANCE.newTable((pool, heap, lease) -> {
        Wire.require(Lease.isValidLength(lease), "the lease");
        return new LeasedLock(pool, heap, lease);
    });

    private static final Operation<LeasedLock, Bid, None> UNDO = TABLE.addAction(Bid.FORM, LeasedLock::leave);

    public static final Operation<LeasedLock, Bid, Bid> ACQUIRE =
            TABLE.addUndoable(Bid.FORM, Bid.FORM, LeasedLock::acquire, UNDO);
    public static final Operation<LeasedLock, Bid, Boolean> RENEW =
            TABLE.add(Bid.FORM, Form.BOOLEAN, LeasedLock::renew);
    public static final Operation<LeasedLock, Bid, Boolean> LEAVE =
            TABLE.add(Bid.FORM, Form.BOOLEAN, LeasedLock::leave);

    static final Operation<LeasedLock, None, None> REVOKE = TABLE.addAction(Form.NONE, (lock, _) -> lock.revoke());
    static final LongOperation<LeasedLock> IS_HELD = TABLE.addLong((lock, _, _, _) -> lock.isHeld() ? 1 : 0);
    static final LongOperation<LeasedLock> LAST_TOKEN = TABLE.addLong((lock, floor, _, _) -> lock.lastToken(floor));

    static final Operation<LeasedLock, Bid, Boolean> SEAL = TABLE.add(Bid.FORM, Form.BOOLEAN, LeasedLock::seal);

    /** Its position is a ticket of the {@link WaitingLine}. */
    static final Condition<LeasedLock> HAS_TURN = TABLE.addLogCondition(LeasedLock::watchForTurn);

    private LockOperations() {}
}

package io.pgas.collections.internal.work;

import io.pgas.collections.internal.shard.Condition;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.LongOperation;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;

/** What can be done to a work queue's shard. */
final class WorkOperations {
    private static final byte[] NO_JOB = {};

    /** The arguments of {@link LeasedJobs#change}. */
    record Change(Grant grant, long leaseMillis) {}

    private static final Form<Grant> GRANT =
            new Form<>((out, grant) -> put(out, grant, grant.job()), WorkOperations::read);

    /** A grant on its way back, which need not carry its job. */
    private static final Form<Grant> CLAIM_HELD =
            new Form<>((out, grant) -> put(out, grant, NO_JOB), WorkOperations::read);

    private static final Form<Long> LEASE = new Form<>(Output::putLong, in -> readLease(in, 1));
    private static final Form<Change> CHANGE_FORM = new Form<>(
            (out, change) -> out.put(CLAIM_HELD, change.grant).putLong(change.leaseMillis),
            in -> new Change(read(in), readLease(in, LeasedJobs.ACKNOWLEDGE)));

    static final OperationTable<LeasedJobs> TABLE =
            WorkKind.INSTANCE.newTable((pool, heap, _) -> new LeasedJobs(pool, heap));

    private static final Operation<LeasedJobs, Grant, None> UNDO_CLAIM =
            TABLE.addAction(CLAIM_HELD, LeasedJobs::undoClaim);

    static final Operation<LeasedJobs, byte[], None> SUBMIT = TABLE.addAction(Form.BYTES, LeasedJobs::submit);
    static final Operation<LeasedJobs, Long, Grant> CLAIM =
            TABLE.addUndoable(LEASE, GRANT, LeasedJobs::claim, UNDO_CLAIM);
    static final Operation<LeasedJobs, Change, Boolean> CHANGE =
            TABLE.add(CHANGE_FORM, Form.BOOLEAN, (jobs, it) -> jobs.change(it.grant, it.leaseMillis));
    static final LongOperation<LeasedJobs> SIZE = TABLE.addLong((jobs, _, _, _) -> jobs.size());
    static final Condition<LeasedJobs> HAS_JOB = TABLE.addCondition(LeasedJobs::watch);
    static final LongOperation<LeasedJobs> HEAD_ORDER = TABLE.addLong((jobs, _, _, _) -> jobs.headOrder());
    static final LongOperation<LeasedJobs> LAST_ORDER = TABLE.addLong((jobs, _, _, _) -> jobs.lastOrder());
    static final Operation<LeasedJobs, JobPages.Query, JobPages.Page> TABLE_PAGE =
            TABLE.add(JobPages.QUERY, JobPages.PAGE, LeasedJobs::tablePage);
    static final Operation<LeasedJobs, JobPages.Query, JobPages.Page> QUEUE_PAGE =
            TABLE.add(JobPages.QUERY, JobPages.PAGE, LeasedJobs::queuePage);
    static final Operation<LeasedJobs, List<JobPages.Job>, None> LOAD = TABLE.addAction(
            JobPages.JOBS, (jobs, batch) -> batch.forEach(job -> jobs.submit(job.bytes(), job.attempts())));

    private WorkOperations() {}

    private static void put(Output out, Grant grant, byte[] job) {
        out.putInt(grant.rank()).putLong(grant.token()).putLong(grant.start());
        out.putLong(grant.slot())
                .putLong(grant.order())
                .putLong(grant.attempt())
                .putBytes(job);
    }

    private static Grant read(ByteBuffer in) {
        return new Grant(
                Wire.getInt(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Form.BYTES.read(in));
    }

    private static long readLease(ByteBuffer in, long least) {
        long millis = Wire.getLong(in);
        Wire.require(millis >= least && millis <= LeasedJobs.MAX_LEASE_MILLIS, "the lease");
        return millis;
    }
}

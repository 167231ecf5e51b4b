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

    /** The arguments of {@link LeasedJobs#release}. */
    record Release(Grant grant, long delayMillis) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Submission(byte[] job, long delayMillis) {}

    private static final Form<Grant> GRANT =
            new Form<>((out, grant) -> put(out, grant, grant.job()), WorkOperations::read);

    /** A grant on its way back, which need not carry its job. */
    private static final Form<Grant> CLAIM_HELD =
            new Form<>((out, grant) -> put(out, grant, NO_JOB), WorkOperations::read);

    private static final Form<Submission> SUBMISSION = new Form<>(
            (out, it) -> out.putBytes(it.job).putLong(it.delayMillis),
            in -> new Submission(Form.BYTES.read(in), readMillis(in, 0)));
    private static final Form<ClaimRequest> REQUEST = new Form<ClaimRequest>(
                    (out, it) -> out.putLong(it.leaseMillis())
                            .putLong(it.maxAttempts())
                            .put(Form.BOOLEAN, it.deadLetter()),
                    in -> new ClaimRequest(readMillis(in, 1), Wire.getLong(in), Form.BOOLEAN.read(in)))
            .checked(
                    it -> it.deadLetter() ? it.maxAttempts() == ClaimRequest.NO_LIMIT : it.maxAttempts() > 0,
                    "the limit on attempts");
    private static final Form<Release> RELEASE_FORM = new Form<>(
            (out, it) -> out.put(CLAIM_HELD, it.grant).putLong(it.delayMillis),
            in -> new Release(read(in), readMillis(in, 0)));
    private static final Form<Change> CHANGE_FORM = new Form<>(
            (out, change) -> out.put(CLAIM_HELD, change.grant).putLong(change.leaseMillis),
            in -> new Change(read(in), readMillis(in, LeasedJobs.RESUBMIT)));

    static final OperationTable<LeasedJobs> TABLE =
            WorkKind.INSTANCE.newTable((pool, heap, _) -> new LeasedJobs(pool, heap));

    private static final Operation<LeasedJobs, Grant, None> UNDO_CLAIM =
            TABLE.addAction(CLAIM_HELD, LeasedJobs::undoClaim);

    static final Operation<LeasedJobs, Submission, None> SUBMIT =
            TABLE.addAction(SUBMISSION, (jobs, it) -> jobs.submit(it.job, it.delayMillis));
    static final Operation<LeasedJobs, ClaimRequest, Grant> CLAIM =
            TABLE.addUndoable(REQUEST, GRANT, (jobs, request) -> jobs.tryClaim(request, true), UNDO_CLAIM);
    static final Operation<LeasedJobs, Change, Boolean> CHANGE =
            TABLE.add(CHANGE_FORM, Form.BOOLEAN, (jobs, it) -> jobs.change(it.grant, it.leaseMillis));
    static final Operation<LeasedJobs, Release, Boolean> RELEASE =
            TABLE.add(RELEASE_FORM, Form.BOOLEAN, (jobs, it) -> jobs.release(it.grant, it.delayMillis));
    static final LongOperation<LeasedJobs> COUNT_JOBS = TABLE.addLong((jobs, _, _, _) -> jobs.tryCount(false));
    static final LongOperation<LeasedJobs> COUNT_DEAD_LETTERS = TABLE.addLong((jobs, _, _, _) -> jobs.tryCount(true));
    static final Condition<LeasedJobs> HAS_JOB = TABLE.addCondition(LeasedJobs::watchJobs);
    static final Condition<LeasedJobs> HAS_DEAD_LETTER = TABLE.addCondition(LeasedJobs::watchDeadLetters);
    static final LongOperation<LeasedJobs> HEAD_ORDER =
            TABLE.addLong((jobs, lane, _, _) -> jobs.reader(lane).headOrder());
    static final LongOperation<LeasedJobs> LAST_ORDER =
            TABLE.addLong((jobs, lane, _, _) -> jobs.reader(lane).lastOrder());
    static final Operation<LeasedJobs, JobPages.Query, JobPages.Page> TABLE_PAGE = TABLE.add(
            JobPages.QUERY, JobPages.PAGE, (jobs, it) -> jobs.reader(it.lane()).tablePage(it, false));
    static final Operation<LeasedJobs, JobPages.Query, JobPages.Page> DEAD_LETTER_PAGE = TABLE.add(
            JobPages.QUERY, JobPages.PAGE, (jobs, it) -> jobs.reader(it.lane()).tablePage(it, true));
    static final Operation<LeasedJobs, JobPages.Query, JobPages.Page> QUEUE_PAGE = TABLE.add(
            JobPages.QUERY, JobPages.PAGE, (jobs, it) -> jobs.reader(it.lane()).queuePage(it));
    static final Operation<LeasedJobs, List<JobPages.Job>, None> LOAD = TABLE.addAction(
            JobPages.JOBS,
            (jobs, batch) ->
                    batch.forEach(it -> jobs.load(it.bytes(), it.attempts(), it.delayMillis(), it.isDeadLetter())));

    private WorkOperations() {}

    private static void put(Output out, Grant grant, byte[] job) {
        out.putInt(grant.rank()).putLong(grant.token()).putLong(grant.start());
        out.putLong(grant.slot())
                .putLong(grant.order())
                .putLong(grant.serial())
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
                Wire.getLong(in),
                Form.BYTES.read(in));
    }

    private static long readMillis(ByteBuffer in, long least) {
        long millis = Wire.getLong(in);
        Wire.require(millis >= least && millis <= LeasedJobs.MAX_LEASE_MILLIS, "the lease or the delay");
        return millis;
    }
}

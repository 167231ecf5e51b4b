package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.shard.Form;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What a dump reads of a partition at a time, and the forms in which that travels. */
final class JobPages {
    /**
     * A job that is not acknowledged.
     *
     * @param attempts how often it has been claimed since it was submitted or resubmitted
     * @param delayMillis what is left of its delay, or 0
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Job(long order, long attempts, long delayMillis, boolean isDeadLetter, byte[] bytes) {}

    /**
     * Asks for a lane's jobs whose orders lie above {@code after}, up to {@code until}.
     *
     * @param from 0, or the last page's {@code next}
     */
    record Query(int lane, long from, long after, long until) {}

    /**
     * Some of the jobs that were asked for.
     *
     * @param next where to go on, or 0 after the last page
     * @param reached in the queue, the order of the last job that the walk has passed
     */
    record Page(List<Job> jobs, long next, long reached) {}

    static final Form<Query> QUERY = new Form<>(
            (out, it) -> out.putInt(it.lane).putLong(it.from).putLong(it.after).putLong(it.until),
            in -> new Query(Wire.getInt(in), Wire.getLong(in), Wire.getLong(in), Wire.getLong(in)));

    static final Form<List<Job>> JOBS = new Form<Job>(
                    (out, it) -> out.putLong(it.order)
                            .putLong(it.attempts)
                            .putLong(it.delayMillis)
                            .put(Form.BOOLEAN, it.isDeadLetter)
                            .putBytes(it.bytes),
                    in -> new Job(
                            Wire.getLong(in),
                            Wire.getLong(in),
                            Wire.getLong(in),
                            Form.BOOLEAN.read(in),
                            Form.BYTES.read(in)))
            .checked(it -> isAttemptCount(it.attempts), "a job's attempts")
            .checked(it -> it.delayMillis >= 0 && it.delayMillis <= LeasedJobs.MAX_LEASE_MILLIS, "a job's delay")
            .list(Batches.MAX_ELEMENTS);

    static final Form<Page> PAGE = new Form<>(
            (out, it) -> out.put(JOBS, it.jobs).putLong(it.next).putLong(it.reached),
            in -> new Page(JOBS.read(in), Wire.getLong(in), Wire.getLong(in)));

    private JobPages() {}

    /** Leaves room for any number of further attempts. */
    static boolean isAttemptCount(long attempts) {
        return attempts >= 0 && attempts <= 1L << 60;
    }

    /** Collects the jobs of one page. */
    static final class Builder {
        private final Memory memory;
        private final long orderBase;
        private final long now;
        private final boolean onlyDeadLetters;
        private final List<Job> jobs = new ArrayList<>();
        private int bytes;

        Builder(Memory memory, long orderBase, long now, boolean onlyDeadLetters) {
            this.memory = memory;
            this.orderBase = orderBase;
            this.now = now;
            this.onlyDeadLetters = onlyDeadLetters;
        }

        /** Adds a protected job, if the query asks for it and it is not acknowledged. Returns false if it has been moved. */
        boolean offer(long job, Query query) {
            long order = memory.getLongPlain(job + JobNode.ORDER) - orderBase;
            if (order <= query.after || order > query.until) {
                return true;
            }
            long stored;
            long state;
            long attempts;
            do {
                stored = memory.getLongVolatile(job + JobNode.STATE);
                state = stored == JobState.UNCLAIMED ? JobNode.presetState(memory, job) : stored;
                attempts = JobNode.claims(memory, job, state) - JobNode.forgottenClaims(memory, job);
            } while (memory.getLongVolatile(job + JobNode.STATE) != stored);
            if (JobState.isMoved(state)) {
                return false;
            }
            if (onlyDeadLetters ? JobState.isDeadLetter(state) : !JobState.isDone(state)) {
                bytes += JobNode.blockBytes(memory, job);
                ReplyLimit.check(bytes);
                jobs.add(describe(order, state, attempts, JobNode.bytes(memory, job)));
            }
            return true;
        }

        private Job describe(long order, long state, long attempts, byte[] job) {
            int phase = JobState.phase(state);
            long left = JobState.deadline(state) - now;
            long delay = phase == JobState.WAITING ? Math.clamp(left, 0, LeasedJobs.MAX_LEASE_MILLIS) : 0;
            boolean isDead = JobState.isDeadLetter(state) || (phase == JobState.LAST_ATTEMPT && left <= 0);
            return new Job(order, phase == JobState.ENTERING ? 0 : attempts, delay, isDead, job);
        }

        boolean isFull() {
            return Batches.isFull(jobs.size(), bytes);
        }

        Page build(long next, long reached) {
            jobs.sort(Comparator.comparingLong(Job::order));
            return new Page(jobs, next, reached);
        }
    }
}

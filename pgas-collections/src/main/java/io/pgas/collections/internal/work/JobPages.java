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
     * @param attempts how often it has been claimed
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Job(long order, long attempts, byte[] bytes) {}

    /**
     * Asks for jobs whose orders lie above {@code after}, up to {@code until}.
     *
     * @param from 0, or the last page's {@code next}
     */
    record Query(long from, long after, long until) {}

    /**
     * Some of the jobs that were asked for.
     *
     * @param next where to go on, or 0 after the last page
     * @param reached in the queue, the order of the last job that the walk has passed
     */
    record Page(List<Job> jobs, long next, long reached) {}

    static final Form<Query> QUERY = new Form<>(
            (out, it) -> out.putLong(it.from).putLong(it.after).putLong(it.until),
            in -> new Query(Wire.getLong(in), Wire.getLong(in), Wire.getLong(in)));

    static final Form<List<Job>> JOBS = new Form<Job>(
                    (out, it) -> out.putLong(it.order).putLong(it.attempts).putBytes(it.bytes),
                    in -> new Job(Wire.getLong(in), Wire.getLong(in), Form.BYTES.read(in)))
            .checked(it -> isAttemptCount(it.attempts), "a job's attempts")
            .list(Batches.MAX_ELEMENTS);

    static final Form<Page> PAGE = new Form<>(
            (out, it) -> out.put(JOBS, it.jobs).putLong(it.next).putLong(it.reached),
            in -> new Page(JOBS.read(in), Wire.getLong(in), Wire.getLong(in)));

    private JobPages() {}

    /** Leaves room for any number of further attempts. */
    static boolean isAttemptCount(long attempts) {
        return attempts >= 0 && attempts <= Long.MAX_VALUE / 2;
    }

    /** Collects the jobs of one page. */
    static final class Builder {
        private final Memory memory;
        private final List<Job> jobs = new ArrayList<>();
        private int bytes;

        Builder(Memory memory) {
            this.memory = memory;
        }

        /** Adds a protected job, if the query asks for it and it is not acknowledged. Returns false if it has been moved. */
        boolean offer(long job, Query query) {
            long order = memory.getLongPlain(job + JobNode.ORDER);
            if (order <= query.after || order > query.until) {
                return true;
            }
            long state;
            long attempts;
            do {
                state = memory.getLongVolatile(job + JobNode.STATE);
                attempts = JobNode.attemptsSoFar(memory, job, state);
            } while (memory.getLongVolatile(job + JobNode.STATE) != state);
            if (JobNode.isMoved(state)) {
                return false;
            }
            if (JobNode.deadline(state) != JobNode.DONE) {
                bytes += JobNode.blockBytes(memory, job);
                ReplyLimit.check(bytes);
                jobs.add(new Job(order, attempts, JobNode.bytes(memory, job)));
            }
            return true;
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

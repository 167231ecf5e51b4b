package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.shard.Notifier;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a work queue's operations for callers that cannot map the heap.
 *
 * <pre>
 * request   the pool's token:8 | operation:1 | arguments
 *
 * operation  arguments                                      reply
 * SUBMIT     the job                                        nothing
 * CLAIM      lease:8                                        nothing, or start:8 | slot:8 | order:8 | attempt:8 | the job
 * CHANGE     the claim, as CLAIM gave it | lease:8          whether the claim stood:8
 * SIZE                                                      size:8
 * UNDO_CLAIM the claim                                      nothing
 *
 * subscription   the pool's token:8
 * </pre>
 */
public final class WorkService implements ServiceProvider {
    static final int ID = 48;
    static final int CLAIM_BYTES = 4 * Long.BYTES;

    private static final Operation[] OPERATIONS = Operation.values();
    private static final byte[] NO_JOB = {};

    /** The order is part of the wire format. */
    enum Operation {
        SUBMIT,
        CLAIM,
        CHANGE,
        SIZE,
        UNDO_CLAIM
    }

    /** For {@link java.util.ServiceLoader}. */
    public WorkService() {}

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        Pools pools = Pools.of(heap);
        return new Service() {
            @Override
            public ByteBuffer serve(ByteBuffer request) {
                long token = Wire.getLong(request);
                return apply(open(token), heap.rank(), token, request);
            }

            @Override
            public void subscribe(ByteBuffer request, @Nullable Subscriber subscriber) {
                Notifier.of(heap).subscribe(open(Wire.getLong(request)).watch(), subscriber);
            }

            private LeasedJobs open(long token) {
                return new LeasedJobs(pools.open(token, Kind.WORK_QUEUE.poolKind()), heap);
            }
        };
    }

    static ByteBuffer putClaim(ByteBuffer into, Grant grant) {
        return into.putLong(grant.start())
                .putLong(grant.slot())
                .putLong(grant.order())
                .putLong(grant.attempt());
    }

    private static ByteBuffer apply(LeasedJobs jobs, int rank, long token, ByteBuffer request) {
        return switch (Wire.getConstant(request, OPERATIONS)) {
            case SUBMIT -> {
                jobs.submit(Batches.get(request));
                yield Wire.allocate(0);
            }
            case CLAIM -> reply(jobs.claim(getLease(request, 1)));
            case CHANGE -> {
                Grant grant = getClaim(request, rank, token);
                yield Wire.ofLong(jobs.change(grant, getLease(request, Jobs.ACKNOWLEDGE)) ? 1 : 0);
            }
            case SIZE -> Wire.ofLong(jobs.size());
            case UNDO_CLAIM -> {
                jobs.undoClaim(getClaim(request, rank, token));
                yield Wire.allocate(0);
            }
        };
    }

    private static Grant getClaim(ByteBuffer from, int rank, long token) {
        return new Grant(
                rank, token, Wire.getLong(from), Wire.getLong(from), Wire.getLong(from), Wire.getLong(from), NO_JOB);
    }

    private static long getLease(ByteBuffer request, long least) {
        long millis = Wire.getLong(request);
        Wire.require(millis >= least && millis <= Jobs.MAX_LEASE_MILLIS, "the lease");
        return millis;
    }

    private static ByteBuffer reply(@Nullable Grant grant) {
        if (grant == null) {
            return Wire.allocate(0);
        }
        ByteBuffer reply = putClaim(Wire.allocate(CLAIM_BYTES + Wire.sizeOf(grant.job())), grant);
        return Wire.putBytes(reply, grant.job()).flip();
    }
}

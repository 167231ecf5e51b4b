package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.collections.internal.work.WorkService.Operation;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A partition whose heap is not mapped here: its owner runs each operation through {@link WorkService}. */
record ShippedJobs(Route route, int rank, long token) implements Jobs {
    @Override
    public void submit(byte[] job) {
        call(submission(job));
    }

    @Override
    public void submit(byte[] job, Deadline deadline) {
        route.call(WorkService.ID, submission(job).flip(), deadline, null);
    }

    @Override
    public @Nullable Grant claim(long leaseMillis) {
        return grantIn(call(request(Operation.CLAIM, Long.BYTES).putLong(leaseMillis)));
    }

    @Override
    public @Nullable Grant claim(long leaseMillis, Deadline deadline) {
        ByteBuffer request =
                request(Operation.CLAIM, Long.BYTES).putLong(leaseMillis).flip();
        return grantIn(route.call(WorkService.ID, request, deadline, this::undoClaim));
    }

    @Override
    public boolean change(Grant grant, long leaseMillis) {
        if (grant.token() != token) {
            return false;
        }
        ByteBuffer request = request(Operation.CHANGE, WorkService.CLAIM_BYTES + Long.BYTES);
        return Wire.getLong(call(WorkService.putClaim(request, grant).putLong(leaseMillis))) != 0;
    }

    @Override
    public long size() {
        return Wire.getLong(call(request(Operation.SIZE, 0)));
    }

    @Override
    public Watch watch() {
        return new Watch.Shipped(WorkService.ID, Wire.ofLong(token));
    }

    /** If this fails, the job comes back when the lease ends. */
    private void undoClaim(ByteBuffer reply) {
        Grant grant = grantIn(reply);
        if (grant != null) {
            ByteBuffer request = WorkService.putClaim(request(Operation.UNDO_CLAIM, WorkService.CLAIM_BYTES), grant);
            route.post(WorkService.ID, request.flip(), new Reply());
        }
    }

    private @Nullable Grant grantIn(ByteBuffer reply) {
        if (!reply.hasRemaining()) {
            return null;
        }
        return new Grant(
                rank,
                token,
                Wire.getLong(reply),
                Wire.getLong(reply),
                Wire.getLong(reply),
                Wire.getLong(reply),
                Batches.get(reply));
    }

    private ByteBuffer submission(byte[] job) {
        return Wire.putBytes(request(Operation.SUBMIT, Wire.sizeOf(job)), job);
    }

    private ByteBuffer request(Operation operation, int argumentBytes) {
        return Wire.putConstant(Wire.allocate(Long.BYTES + 1 + argumentBytes).putLong(token), operation);
    }

    private ByteBuffer call(ByteBuffer request) {
        return route.call(WorkService.ID, request.flip());
    }
}

package io.pgas.collections.internal.work;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.work.WorkService.Operation;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A partition whose heap is not mapped here: its owner runs each operation through {@link WorkService}. */
record ShippedJobs(Route route, int rank, long token) implements Jobs {
    @Override
    public void submit(byte[] job) {
        call(Wire.putBytes(request(Operation.SUBMIT, Wire.sizeOf(job)), job));
    }

    @Override
    public @Nullable Grant claim(long leaseMillis) {
        ByteBuffer reply = call(request(Operation.CLAIM, Long.BYTES).putLong(leaseMillis));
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
    public Outlook arm() {
        ByteBuffer reply = call(request(Operation.ARM, 0));
        return new Outlook(Wire.getInt(reply), Wire.getInt(reply), Wire.getLong(reply));
    }

    private ByteBuffer request(Operation operation, int argumentBytes) {
        return Wire.putConstant(Wire.allocate(Long.BYTES + 1 + argumentBytes).putLong(token), operation);
    }

    private ByteBuffer call(ByteBuffer request) {
        return route.call(WorkService.ID, request.flip());
    }
}

package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.queue.QueueService.Operation;
import io.pgas.collections.internal.shard.Watch;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue whose heap is not mapped here: its owner runs each operation through {@link QueueService}. */
record ShippedFifo(Route route, long token, int capacity) implements Fifo {
    @Override
    public boolean offer(byte[] element) {
        return call(request(Operation.OFFER, element)).getInt() == 1;
    }

    @Override
    public boolean offer(byte[] element, Deadline deadline) {
        return route.call(QueueService.ID, request(Operation.OFFER, element).flip(), deadline, null)
                        .getInt()
                == 1;
    }

    @Override
    public int offerAll(List<byte[]> batch) {
        return call(Batches.putAll(request(Operation.OFFER, Batches.sizeOf(batch)), batch))
                .getInt();
    }

    @Override
    public int giveBack(List<byte[]> batch) {
        return call(Batches.putAll(request(Operation.GIVE_BACK, Batches.sizeOf(batch)), batch))
                .getInt();
    }

    @Override
    public byte @Nullable [] poll() {
        return elementOrNull(call(request(Operation.DRAIN, Integer.BYTES).putInt(1)));
    }

    @Override
    public byte @Nullable [] poll(Deadline deadline) {
        ByteBuffer request = request(Operation.DRAIN, Integer.BYTES).putInt(1).flip();
        return elementOrNull(route.call(QueueService.ID, request, deadline, this::undoPoll));
    }

    @Override
    public List<byte[]> drain(int limit) {
        return Batches.getAll(call(request(Operation.DRAIN, Integer.BYTES).putInt(limit)));
    }

    @Override
    public byte @Nullable [] peek() {
        return elementOrNull(call(request(Operation.PEEK, 0)));
    }

    @Override
    public long size() {
        return call(request(Operation.SIZE, 0)).getLong();
    }

    @Override
    public Watch watch(Condition condition) {
        return new Watch.Shipped(QueueService.ID, request(condition, 0).flip());
    }

    @Override
    public void step(Scan scan) {
        scan.absorb(call(scan.putRequest(request(Operation.SCAN, scan.requestBytes()))));
    }

    private void undoPoll(ByteBuffer reply) {
        byte[] element = elementOrNull(reply);
        if (element != null) {
            new GiveBack(route, request(Operation.GIVE_BACK, element).flip()).send();
        }
    }

    private ByteBuffer request(Operation operation, byte[] element) {
        return Wire.putBytes(request(operation, Wire.sizeOf(element)), element);
    }

    private ByteBuffer request(Enum<?> operation, int argumentBytes) {
        ByteBuffer request = Wire.allocate(QueueService.HEADER_BYTES + argumentBytes);
        return Wire.putConstant(request.putLong(token).putInt(capacity), operation);
    }

    private ByteBuffer call(ByteBuffer request) {
        return route.call(QueueService.ID, request.flip());
    }

    private static byte @Nullable [] elementOrNull(ByteBuffer reply) {
        return reply.hasRemaining() ? Batches.get(reply) : null;
    }
}

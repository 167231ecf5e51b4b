package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.queue.Fifo.Condition;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Runs queue operations for callers that cannot map the heap.
 *
 * <pre>
 * request   the pool's token:8 | capacity:4 | operation:1 | arguments
 *
 * operation  arguments          reply
 * OFFER      elements           how many went in:4
 * DRAIN      limit:4            elements
 * PEEK                          the element, or nothing
 * SIZE                          size:8
 * ARM        condition:1        ticket:4
 * SCAN       a scan's request   its progress
 * </pre>
 */
public final class QueueService implements ServiceProvider {
    static final int ID = 32;
    static final int HEADER_BYTES = Long.BYTES + Integer.BYTES + 1;

    private static final Operation[] OPERATIONS = Operation.values();

    /** The order is part of the wire format. */
    enum Operation {
        OFFER,
        DRAIN,
        PEEK,
        SIZE,
        ARM,
        SCAN
    }

    /** For {@link java.util.ServiceLoader}. */
    public QueueService() {}

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        Pools pools = Pools.of(heap);
        return request -> {
            Pool pool = pools.open(Wire.getLong(request), Kind.QUEUE.poolKind());
            int capacity = Wire.getInt(request);
            Wire.require(capacity > 0, "the capacity");
            return serve(new LinkedFifo(pool, heap.bells(), capacity), request);
        };
    }

    private static ByteBuffer serve(LinkedFifo queue, ByteBuffer request) {
        return switch (Wire.getConstant(request, OPERATIONS)) {
            case OFFER -> reply(queue.offerAll(Batches.getAll(request)));
            case DRAIN -> reply(queue.drain(Wire.getInt(request)));
            case PEEK -> {
                byte[] first = queue.peek();
                yield reply(first == null ? List.of() : List.of(first));
            }
            case SIZE -> Wire.ofLong(queue.size());
            case ARM -> reply(queue.arm(Wire.getConstant(request, Condition.values())));
            case SCAN -> {
                Scan scan = Scan.fromRequest(request);
                queue.step(scan);
                yield scan.progress();
            }
        };
    }

    private static ByteBuffer reply(int value) {
        return Wire.allocate(Integer.BYTES).putInt(0, value);
    }

    private static ByteBuffer reply(List<byte[]> elements) {
        return Batches.putAll(Wire.allocate(Batches.sizeOf(elements)), elements).flip();
    }
}

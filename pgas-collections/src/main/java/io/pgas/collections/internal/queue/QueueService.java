package io.pgas.collections.internal.queue;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.queue.Fifo.Condition;
import io.pgas.collections.internal.shard.Notifier;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
 * GIVE_BACK  elements           how many went in:4
 * SCAN       a scan's request   its progress
 *
 * subscription   the pool's token:8 | capacity:4 | condition:1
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
        GIVE_BACK,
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
        return new Service() {
            @Override
            public ByteBuffer serve(ByteBuffer request) {
                return apply(open(request), request);
            }

            @Override
            public void subscribe(ByteBuffer request, @Nullable Subscriber subscriber) {
                Notifier.of(heap)
                        .subscribe(open(request).watch(Wire.getConstant(request, Condition.values())), subscriber);
            }

            private DirectFifo open(ByteBuffer request) {
                Pool pool = pools.open(Wire.getLong(request), Kind.QUEUE.poolKind());
                int capacity = Wire.getInt(request);
                Wire.require(capacity > 0, "the capacity");
                return new DirectFifo(pool, heap.bells(), capacity);
            }
        };
    }

    private static ByteBuffer apply(Fifo queue, ByteBuffer request) {
        return switch (Wire.getConstant(request, OPERATIONS)) {
            case OFFER -> reply(queue.offerAll(Batches.getAll(request)));
            case DRAIN -> reply(queue.drain(Wire.getInt(request)));
            case PEEK -> {
                byte[] first = queue.peek();
                yield reply(first == null ? List.of() : List.of(first));
            }
            case SIZE -> Wire.ofLong(queue.size());
            case GIVE_BACK -> reply(queue.giveBack(Batches.getAll(request)));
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

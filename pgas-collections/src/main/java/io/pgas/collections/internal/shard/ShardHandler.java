package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.OperationTable.Prefetch;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one table's operations in a heap's owner, for callers that cannot map the heap.
 *
 * <pre>
 * request   the pool's token:8 | the structure's parameter:4 | the entry's code:1 | that entry's arguments
 * </pre>
 */
final class ShardHandler<A> implements Handler {
    static final int HEADER_BYTES = Long.BYTES + Integer.BYTES + 1;

    /** Fewer keys have too few cache misses to overlap. */
    private static final int LEAST_PREFETCHED = 4;

    /** Where a caller sends a shard's requests, and how they name the shard. */
    record Target(Route route, int handler, long token, int parameter) {
        ByteBuffer putHeader(ByteBuffer into, int code) {
            return into.putLong(token).putInt(parameter).put((byte) code);
        }
    }

    private record Opened<A>(long token, int parameter, A algorithm) {}

    private final OperationTable<A> table;
    private final Heap heap;

    /** Not synchronized: a race only makes this immutable value twice. */
    private @Nullable Opened<A> lastOpened;

    ShardHandler(OperationTable<A> table, Heap heap) {
        this.table = table;
        this.heap = heap;
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        A algorithm = open(Wire.getLong(request), Wire.getInt(request));
        return table.readEntry(request).serve(algorithm, request);
    }

    @Override
    public void subscribe(ByteBuffer request, @Nullable Subscriber subscriber) {
        Notifier.of(heap).subscribe(watch(request), subscriber);
    }

    @Override
    public long nanosUntilTrue(ByteBuffer request) {
        return watch(request).nanosUntilTrue().getAsLong();
    }

    @Override
    public long subject(ByteBuffer request) {
        return request.remaining() < HEADER_BYTES ? 0 : request.getLong(request.position());
    }

    @Override
    public long stripes(ByteBuffer request) {
        int start = request.position();
        boolean namesKey = request.remaining() >= HEADER_BYTES + Long.BYTES
                && table.readEntry(request.position(start + HEADER_BYTES - 1)) instanceof KeyOperation;
        long stripes = namesKey ? Handler.stripeOf(KeyOperation.readHash(request)) : -1;
        request.position(start);
        return stripes;
    }

    /** Looks only at the operations on keys that come first, and in one shard. */
    @Override
    public void prefetch(int count, Supplier<ByteBuffer> requests) {
        Prefetch<A> prefetch = table.prefetch();
        if (prefetch == null || count < LEAST_PREFETCHED) {
            return;
        }
        long[] hashes = new long[count];
        long token = 0;
        int parameter = 0;
        int keys = 0;
        while (keys < count) {
            ByteBuffer request = requests.get();
            long named = Wire.getLong(request);
            int itsParameter = Wire.getInt(request);
            if ((keys > 0 && named != token) || !(table.readEntry(request) instanceof KeyOperation)) {
                break;
            }
            token = named;
            parameter = itsParameter;
            hashes[keys++] = KeyOperation.readHash(request);
        }
        if (keys >= LEAST_PREFETCHED) {
            prefetch.fetch(open(token, parameter), hashes, keys);
        }
    }

    private Watch watch(ByteBuffer request) {
        A algorithm = open(Wire.getLong(request), Wire.getInt(request));
        if (!(table.readEntry(request) instanceof Condition<A> condition)) {
            throw new IllegalArgumentException("malformed message: only a condition can be subscribed to");
        }
        return condition.with(request).watch().apply(algorithm);
    }

    private A open(long token, int parameter) {
        Opened<A> opened = lastOpened;
        if (opened == null || opened.token != token || opened.parameter != parameter) {
            opened = new Opened<>(token, parameter, table.open(heap, token, parameter));
            lastOpened = opened;
        }
        return opened.algorithm;
    }
}

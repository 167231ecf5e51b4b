package io.pgas.collections.internal.map;

import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.Prefetcher;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Exchange;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Service;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Partition}'s operations for callers that cannot map it, and owns their messages.
 *
 * <pre>
 * request   action:1 | the pool's token:8 | ...                    reply
 *   KEY     op:1 | hash:8 | key | value | expected value           nothing for null, or the result's bytes
 *   COUNT                                                          count:8
 *   PAGE    from:8 | most items:4 | with values:4                  next:8 | any number of (hash:8 | key | value)
 *   CLEAR   from:8                                                 next:8
 * </pre>
 *
 * A result that is empty or starts with {@link #ESCAPE} gets that byte in front. Any other is sent without being copied.
 */
final class MapService implements Service {
    static final int ID = 17;

    /** Bounds the time for which one request keeps the owner from the others. */
    static final int MOST_PAGE_ITEMS = 1024;

    private static final byte ESCAPE = (byte) 0xF5;
    private static final int KEY_WEIGHT = 2;
    private static final int LEAST_FORESEEN = 4;
    private static final int MOST_SMALL_BYTES = 4 << 10;

    /** The order is part of the wire format. */
    private enum Action {
        KEY,
        COUNT,
        PAGE,
        CLEAR
    }

    private static final Action[] ACTIONS = Action.values();
    private static final KeyOp[] OPS = KeyOp.values();

    private final Pools pools;

    /** A racy cache of an immutable object. */
    private @Nullable Partition lastUsed;

    MapService(Pools pools) {
        this.pools = pools;
    }

    static ByteBuffer keyRequest(long token, KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        ByteBuffer request = Wire.allocate(keyRequestBytes(key, value, expected));
        return putKeyRequest(request, token, op, hash, key, value, expected).flip();
    }

    /** Ships an operation on a key, and returns its result. */
    static byte @Nullable [] call(
            Route route, long token, KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        try (Exchange exchange = route.exchange(keyRequestBytes(key, value, expected))) {
            putKeyRequest(exchange.request(), token, op, hash, key, value, expected);
            return readResult(exchange.call(ID));
        }
    }

    /** Returns a request's weight for {@link Route#dispatch}. */
    static int weightOf(ByteBuffer keyRequest) {
        return keyRequest.remaining() > MOST_SMALL_BYTES ? Route.URGENT : KEY_WEIGHT;
    }

    static byte @Nullable [] readResult(ByteBuffer reply) {
        if (!reply.hasRemaining()) {
            return null;
        }
        int start = reply.position() + (reply.get(reply.position()) == ESCAPE ? 1 : 0);
        byte[] result = new byte[reply.limit() - start];
        reply.get(start, result);
        return result;
    }

    static ByteBuffer countRequest(long token) {
        return request(Action.COUNT, token, 0).flip();
    }

    static ByteBuffer pageRequest(long token, long from, int mostItems, boolean withValues) {
        return request(Action.PAGE, token, Long.BYTES + 2 * Integer.BYTES)
                .putLong(from)
                .putInt(mostItems)
                .putInt(withValues ? 1 : 0)
                .flip();
    }

    static Page readPage(ByteBuffer reply) {
        long next = Wire.getLong(reply);
        List<Page.Item> items = new ArrayList<>();
        while (reply.hasRemaining()) {
            items.add(new Page.Item(Wire.getLong(reply), Wire.getBytes(reply), Wire.getBytes(reply)));
        }
        return new Page(items, next);
    }

    static ByteBuffer clearRequest(long token, long from) {
        return request(Action.CLEAR, token, Long.BYTES).putLong(from).flip();
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        Action action = Wire.getConstant(request, ACTIONS);
        Partition partition = partition(Wire.getLong(request));
        return switch (action) {
            case KEY ->
                resultReply(partition.apply(
                        Wire.getConstant(request, OPS),
                        Wire.getLong(request),
                        operand(request),
                        operand(request),
                        operand(request)));
            case COUNT -> Wire.ofLong(partition.count());
            case PAGE ->
                pageReply(partition.page(
                        Wire.getLong(request),
                        Math.clamp(Wire.getInt(request), 1, MOST_PAGE_ITEMS),
                        Wire.getInt(request) != 0));
            case CLEAR -> Wire.ofLong(partition.clearPage(Wire.getLong(request), MOST_PAGE_ITEMS));
        };
    }

    /** Looks only at the operations on keys that come first, and in one map. */
    @Override
    public void foresee(int count, Supplier<ByteBuffer> requests) {
        if (count < LEAST_FORESEEN) {
            return;
        }
        long[] hashes = new long[count];
        long token = 0;
        int keys = 0;
        for (; keys < count; keys++) {
            ByteBuffer request = requests.get();
            if (Wire.getConstant(request, ACTIONS) != Action.KEY) {
                break;
            }
            long named = Wire.getLong(request);
            if (keys > 0 && named != token) {
                break;
            }
            token = named;
            Wire.getConstant(request, OPS);
            hashes[keys] = Wire.getLong(request);
        }
        if (keys >= LEAST_FORESEEN) {
            new Prefetcher(partition(token).pool(), BucketGeometry.STANDARD).fetch(hashes, keys);
        }
    }

    private Partition partition(long token) {
        Partition partition = lastUsed;
        if (partition == null || partition.pool().token() != token) {
            partition = new Partition(pools.open(token, Kind.MAP.poolKind()), BucketGeometry.STANDARD);
            lastUsed = partition;
        }
        return partition;
    }

    private static ByteBuffer request(Action action, long token, int moreBytes) {
        return Wire.putConstant(Wire.allocate(1 + Long.BYTES + moreBytes), action)
                .putLong(token);
    }

    private static int keyRequestBytes(byte[] key, byte[] value, byte[] expected) {
        return 2 * (1 + Long.BYTES) + Wire.sizeOf(key) + Wire.sizeOf(value) + Wire.sizeOf(expected);
    }

    private static ByteBuffer putKeyRequest(
            ByteBuffer into, long token, KeyOp op, long hash, byte[] key, byte[] value, byte[] expected) {
        Wire.putConstant(into, Action.KEY).putLong(token);
        Wire.putConstant(into, op).putLong(hash);
        Wire.putBytes(into, key);
        Wire.putBytes(into, value);
        return Wire.putBytes(into, expected);
    }

    private static byte[] operand(ByteBuffer request) {
        byte[] bytes = Wire.getBytes(request);
        if (bytes.length > Encodings.MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a key or value has at most " + Encodings.MAX_BYTES + " bytes, not " + bytes.length);
        }
        return bytes;
    }

    private static ByteBuffer resultReply(byte @Nullable [] result) {
        if (result != null && (result.length == 0 || result[0] == ESCAPE)) {
            return Wire.allocate(1 + result.length).put(ESCAPE).put(result).flip();
        }
        return Wire.wrap(result == null ? Partition.NOTHING : result);
    }

    private static ByteBuffer pageReply(Page page) {
        int bytes = Long.BYTES;
        for (Page.Item item : page.items()) {
            bytes += Long.BYTES + Wire.sizeOf(item.key()) + Wire.sizeOf(item.value());
        }
        ByteBuffer reply = Wire.allocate(bytes).putLong(page.next());
        for (Page.Item item : page.items()) {
            Wire.putBytes(reply.putLong(item.hash()), item.key());
            Wire.putBytes(reply, item.value());
        }
        return reply.flip();
    }
}

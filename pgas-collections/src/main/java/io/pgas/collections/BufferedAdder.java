package io.pgas.collections;

import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.KeyBatch;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.shard.Pipeline;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Adds to the counters of a {@link GlobalMap} without waiting for the network. Additions to one remote key are summed
 * here and sent in a pipeline; those to mapped partitions are applied a few dozen at a time, so that their cache misses
 * overlap. It buffers about a megabyte at most.
 *
 * <p>An adder is for one thread at a time: give each thread its own. An addition is applied once if the next
 * {@link #flush} returns, and at most once otherwise. When any method throws because a rank is lost or full, some of
 * the additions since the last flush may be missing; none is ever sent again.
 *
 * @param <K> the type of the keys
 */
public final class BufferedAdder<K> implements AutoCloseable {
    private static final int MOST_BYTES = 1 << 20;
    private static final int BYTES_PER_SUM = 160;

    /** Copying a longer key costs more than its prefetch saves. */
    private static final int LONGEST_BATCHED_KEY = 1024;

    private final ByteMap map;
    private final Codec<K> keyCodec;
    private final Pipeline pipeline;
    private final Map<ByteBuffer, long[]> sums = new HashMap<>();
    private final KeyBatch batch;
    private final byte[][] mappedKeys = new byte[KeyBatch.CAPACITY][];
    private final long[] mappedDeltas = new long[KeyBatch.CAPACITY];
    private int mappedCount;
    private int bufferedBytes;
    private boolean closed;

    BufferedAdder(ByteMap map, Codec<K> keyCodec) {
        this.map = map;
        this.keyCodec = keyCodec;
        this.pipeline = map.pipeline();
        this.batch = map.batch();
    }

    /**
     * Adds to a key's value, as {@link GlobalMap#addAndGet} does, by the next flush at the latest. Waits only while too
     * much is in flight, and may throw the failure of an earlier addition.
     *
     * @throws IllegalStateException if this adder is closed
     */
    public void add(K key, long delta) {
        if (closed) {
            throw new IllegalStateException("this adder is closed; ask the map for a new one");
        }
        byte[] bytes = Encodings.toStore(keyCodec, key, "key");
        if (map.isMapped(bytes)) {
            addMapped(bytes, delta);
            return;
        }
        long[] sum = sums.get(ByteBuffer.wrap(bytes));
        if (sum != null) {
            sum[0] += delta;
            return;
        }
        sums.put(ByteBuffer.wrap(bytes.clone()), new long[] {delta});
        bufferedBytes += BYTES_PER_SUM + bytes.length;
        if (bufferedBytes >= MOST_BYTES) {
            send();
        }
    }

    /** Waits until every addition so far has been applied, or throws the first failure among them. */
    public void flush() {
        try (pipeline) {
            try {
                applyMapped();
            } finally {
                send();
            }
        }
    }

    /** Does a {@link #flush}, and refuses further additions even if that throws. Closing again does nothing. */
    @Override
    public void close() {
        closed = true;
        flush();
    }

    private void addMapped(byte[] key, long delta) {
        if (key.length > LONGEST_BATCHED_KEY) {
            map.add(key, delta);
            return;
        }
        // A codec may return the caller's own array.
        byte[] kept = mappedKeys[mappedCount];
        if (kept != null && kept.length == key.length) {
            System.arraycopy(key, 0, kept, 0, key.length);
        } else {
            mappedKeys[mappedCount] = key.clone();
        }
        mappedDeltas[mappedCount++] = delta;
        if (mappedCount == KeyBatch.CAPACITY) {
            applyMapped();
        }
    }

    private void applyMapped() {
        int count = mappedCount;
        mappedCount = 0;
        batch.addAll(mappedKeys, count, mappedDeltas);
    }

    private void send() {
        for (Map.Entry<ByteBuffer, long[]> sum : sums.entrySet()) {
            if (pipeline.hasFailed()) {
                break;
            }
            map.update(pipeline, KeyOp.ADD, sum.getKey().array(), Codec.LONG.encode(sum.getValue()[0]));
        }
        sums.clear();
        bufferedBytes = 0;
        if (pipeline.hasFailed()) {
            pipeline.close();
        }
    }
}

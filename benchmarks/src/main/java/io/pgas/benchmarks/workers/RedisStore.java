package io.pgas.benchmarks.workers;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Redis through one Jedis connection, with binary keys and values. */
final class RedisStore implements Store {
    private static final int TIMEOUT_MILLIS = 30_000;

    private final int port;
    final int replicas;
    final Jedis redis;
    private final List<Response<byte[]>> gets = new ArrayList<>();
    private final List<Response<String>> puts = new ArrayList<>();

    /** Takes how many replicas must have a write before it counts. */
    RedisStore(int port, int replicas) {
        this.port = port;
        this.replicas = replicas;
        redis = connect(port);
    }

    static Jedis connect(int port) {
        return new Jedis(Assignment.address(Assignment.SERVER), port, TIMEOUT_MILLIS);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return redis.get(bytes(key));
    }

    @Override
    public void put(long key, byte[] value) {
        if (replicas == 0) {
            redis.set(bytes(key), value);
        } else {
            // So that the write and its WAIT share a round trip.
            putWindow(new long[] {key}, new byte[][] {value});
        }
    }

    @Override
    public Store forAnotherThread() {
        return new RedisStore(port, replicas);
    }

    @Override
    public void leaveThread() {
        redis.close();
    }

    @Override
    public void checkWindow(long[] keys) {
        gets.clear();
        try (Pipeline pipeline = redis.pipelined()) {
            for (long key : keys) {
                gets.add(pipeline.get(bytes(key)));
            }
        }
        for (int index = 0; index < keys.length; index++) {
            Dataset.check(keys[index], gets.get(index).get());
        }
    }

    @Override
    public void putWindow(long[] keys, byte[][] values) {
        puts.clear();
        try (Pipeline pipeline = redis.pipelined()) {
            for (int index = 0; index < keys.length; index++) {
                puts.add(pipeline.set(bytes(keys[index]), values[index]));
            }
            if (replicas > 0) {
                Response<Long> reached = pipeline.waitReplicas(replicas, 0);
                pipeline.sync();
                Worker.check(reached.get() >= replicas, "too few replicas have the puts");
            }
        }
        puts.forEach(reply -> Worker.check(reply.get().equals("OK"), "a put was refused"));
    }

    private static byte[] bytes(long key) {
        return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
    }
}

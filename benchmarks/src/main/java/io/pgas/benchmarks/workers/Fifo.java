package io.pgas.benchmarks.workers;

import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** The two ends of a queue under test. */
record Fifo(Predicate<byte[]> offer, Supplier<byte @Nullable []> poll) {
    static Fifo onPgas() {
        return of(
                GlobalQueue.builder(Ranks.join(), "queue", Codec.BYTES).home(1).open());
    }

    static Fifo onJavaHeap() {
        return of(new ConcurrentLinkedQueue<>());
    }

    static Fifo onRedis(int port) {
        Jedis redis = RedisStore.connect(port);
        byte[] key = {'q'};
        return new Fifo(element -> redis.rpush(key, element) > 0, () -> redis.lpop(key));
    }

    private static Fifo of(Queue<byte[]> queue) {
        return new Fifo(queue::offer, queue::poll);
    }
}

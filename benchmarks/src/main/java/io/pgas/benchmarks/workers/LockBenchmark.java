package io.pgas.benchmarks.workers;

import io.pgas.collections.GlobalLock;
import java.util.List;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.SetParams;

/** Takes and releases a free lock that has a lease, on the servers of a {@link Store}. */
@State(Scope.Thread)
public class LockBenchmark {
    private final Store store = Worker.fixture(Dataset.class).store;
    private final Runnable cycle = store instanceof RedisStore redis ? new OnRedis(redis) : onPgas((PgasStore) store);

    @Benchmark
    public void lockAndUnlock() {
        cycle.run();
    }

    private static Runnable onPgas(PgasStore store) {
        GlobalLock lock = GlobalLock.open(store.pgas, "lock");
        return () -> {
            lock.lock();
            try {
                Worker.check(lock.getHoldCount() == 1, "the lock is not held");
            } finally {
                lock.unlock();
            }
        };
    }

    /** {@code SET NX} with a lifetime, and a script that deletes the key only for its owner. */
    private static final class OnRedis implements Runnable {
        private static final String KEY = "lock";
        private static final String RELEASE =
                "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0";

        private final RedisStore store;
        private final String script;
        private final SetParams ifAbsent = SetParams.setParams().nx().px(6000);
        private long owners;

        OnRedis(RedisStore store) {
            this.store = store;
            this.script = store.redis.scriptLoad(RELEASE);
        }

        @Override
        public void run() {
            String owner = Long.toString(++owners);
            String reply = call(pipeline -> pipeline.set(KEY, owner, ifAbsent));
            Worker.check("OK".equals(reply), "the lock was refused");
            Object deleted = call(pipeline -> pipeline.evalsha(script, List.of(KEY), List.of(owner)));
            Worker.check(Long.valueOf(1).equals(deleted), "the lock was not released");
        }

        /** A write and its WAIT share a round trip. */
        private <T> T call(Function<Pipeline, Response<T>> write) {
            Response<T> response;
            try (Pipeline pipeline = store.redis.pipelined()) {
                response = write.apply(pipeline);
                if (store.replicas > 0) {
                    pipeline.waitReplicas(store.replicas, 0);
                }
            }
            return response.get();
        }
    }
}

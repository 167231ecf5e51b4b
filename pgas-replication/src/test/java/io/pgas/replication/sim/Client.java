package io.pgas.replication.sim;

import static io.pgas.replication.sim.World.MILLISECOND;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RankUnavailableException;
import io.pgas.internal.ordered.ShardCaller;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/** A process that reads and increments counters, several at a time, through the production caller. */
final class Client extends Node {
    private static final int MOST_OPEN = 6;

    int open;
    long failures;
    long longestWait;

    private final ShardCaller caller;
    private final long[] started = new long[World.SHARDS];
    private final long[] ended = new long[World.SHARDS];
    private final long[][] lastSeen = new long[World.SHARDS][Counters.KEYS];

    Client(World world, int address, long timeout) {
        super(world, address);
        this.caller = new ShardCaller(
                World.SHARDS, () -> world.servers.length, this, () -> world.now - stoppedNanos, timeout);
        repeat(ShardCaller.TICK_NANOS, () -> {
            caller.onTimer();
            for (int count = world.random.nextInt(-12, 4); count > 0 && open < MOST_OPEN && world.calling; count--) {
                call(
                        world.random.nextInt(World.SHARDS),
                        world.random.nextInt(Counters.KEYS),
                        world.random.nextBoolean());
            }
        });
    }

    void call(int shard, int key, boolean increments) {
        History history = world.history(shard, key);
        long highestAtStart = history.highest();
        long start = world.now;
        long number = ++started[shard];
        ByteBuffer request = Wire.allocate(1).put(0, (byte) key);
        open++;
        if (increments) {
            history.onIncrementStarted();
        }
        caller.submit(shard, increments ? Counters.INCREMENT : Counters.READ, request, new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                long value = reply.getLong();
                end();
                assertTrue(number > ended[shard] && value >= lastSeen[shard][key], "order: calls overtook each other");
                ended[shard] = number;
                lastSeen[shard][key] = value;
                if (increments) {
                    history.onIncremented(highestAtStart, value);
                } else {
                    history.onRead(highestAtStart, value);
                }
            }

            @Override
            public void failed(RuntimeException failure) {
                end();
                boolean refused = true;
                if (failure instanceof RankUnavailableException lost) {
                    failures++;
                    world.reach("the outcome " + lost.outcome());
                    refused = lost.outcome() == RankUnavailableException.Outcome.NOT_APPLIED;
                } else {
                    assertTrue(failure.getMessage().contains("planted"), failure.getMessage());
                }
                if (increments && refused) {
                    history.onIncrementRefused();
                }
            }

            private void end() {
                open--;
                longestWait = Math.max(longestWait, world.now - start);
            }
        });
        if (increments && world.sabotage == Sabotage.RETRY_WITHOUT_DEDUPLICATION) {
            world.after(
                    500 * MILLISECOND,
                    () -> run(() -> {
                        if (ended[shard] < number) {
                            caller.submit(shard, Counters.INCREMENT, request, Completion.IGNORED);
                        }
                    }));
        }
    }
}

package io.pgas.replication.sim;

import static io.pgas.replication.sim.World.MILLISECOND;

import io.pgas.replication.internal.copy.ArrayStorage;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.protocol.Environment;
import io.pgas.replication.internal.protocol.Holder;
import io.pgas.replication.internal.protocol.ShardConfig;
import io.pgas.replication.internal.protocol.ShardMachine;
import io.pgas.replication.internal.protocol.Timing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One start of a holder: the production protocol, on its host's files and clock. */
final class Server extends Node implements Environment {
    final Host host;
    final Holder holder;
    final Map<Integer, Integer> newestConnections = new HashMap<>();

    private final ShardConfig[] configs = new ShardConfig[World.SHARDS];
    private int changesUntilKill = -1;
    private boolean announcing;

    Server(World world, Host host) {
        super(world, host.rank);
        this.host = host;
        this.holder = new Holder(address, World.SHARDS, this);
        repeat(Timing.TICK, () -> {
            if (world.reachesStore(address) && world.random.nextInt(4) != 0) {
                System.arraycopy(world.configs, 0, configs, 0, configs.length);
            }
            holder.onTimer();
        });
    }

    /** Has it die in the middle of whatever it does next to its files, or else soon. */
    void killSoon() {
        changesUntilKill = world.random.nextInt(30);
        world.after(100 * MILLISECOND, this::kill);
    }

    /** The files keep what they have now. The code that is running goes on, with files that nobody will see. */
    void kill() {
        if (alive) {
            alive = false;
            host.onKilled();
        }
    }

    @Override
    void afterEvent() {
        holder.flush();
        if (!announcing) {
            announcing = true;
            world.after(5 * MILLISECOND, () -> run(holder::announceCommits));
            world.after(6 * MILLISECOND, () -> announcing = false);
        }
    }

    @Override
    public long now() {
        return host.now() - (world.sabotage == Sabotage.CLOCK_STOPS ? stoppedNanos : 0);
    }

    @Override
    public long newIdentity() {
        world.reach("a refill");
        return world.random.nextLong() | 1;
    }

    @Override
    public Copy findCopy(int shard) {
        return alive && host.files[shard] != null ? open(host.files[shard]) : null;
    }

    @Override
    public Copy createCopy(int shard) {
        ArrayStorage storage = new ArrayStorage();
        if (alive) {
            host.files[shard] = storage;
        }
        return open(storage);
    }

    @Override
    public void removeCopy(int shard) {
        if (alive) {
            world.reach("a surplus copy");
            host.files[shard] = null;
        }
    }

    @Override
    public long room() {
        return Long.MAX_VALUE;
    }

    @Override
    public ShardMachine newMachine(int shard, Overlay overlay) {
        return new Counters(overlay, world.random);
    }

    @Override
    public void warn(String message, Throwable cause) {
        throw new AssertionError(message, cause);
    }

    @Override
    public ShardConfig config(int shard) {
        return configs[shard];
    }

    @Override
    public List<Integer> candidates(int shard) {
        return world.candidates(shard);
    }

    @Override
    public void propose(int shard, ShardConfig next) {
        if (alive && world.reachesStore(address)) {
            long delay = world.stormy && world.random.nextInt(10) == 0 ? 3000 : 60;
            world.after(world.random.nextLong(delay * MILLISECOND), () -> world.decide(shard, next));
        }
    }

    private Copy open(ArrayStorage storage) {
        storage.beforeChange = () -> {
            if (alive && changesUntilKill >= 0 && changesUntilKill-- == 0) {
                world.reach("a kill within a change");
                kill();
            } else if (alive && world.random.nextInt(16) == 0) {
                host.readMapped();
            }
        };
        return new Copy(storage, Counters.LAYOUT);
    }
}

package io.pgas.replication.sim;

import static io.pgas.replication.sim.World.MILLISECOND;
import static io.pgas.replication.sim.World.SECOND;

import java.util.Arrays;
import java.util.stream.IntStream;

/** One seed's run: random faults of every kind, several at a time, and then recovery. */
record Storm(World world) {
    static World run(long seed, Sabotage sabotage) {
        int ranks = 3 + (int) (seed % 3);
        World world = new World(seed, seed % 2 == 0 ? 3 : ranks, ranks, (seed % 5 == 0 ? 2 : 30) * SECOND, sabotage);
        world.runFor(1500 * MILLISECOND);
        world.stormy = true;
        for (int fault = 0; fault < 12; fault++) {
            new Storm(world).strike();
            world.runFor(world.random.nextLong(world.random.nextBoolean() ? 300 * MILLISECOND : 2500 * MILLISECOND));
        }
        world.runFor(4 * SECOND);
        world.stormy = false;
        world.network.heal();
        IntStream.range(0, ranks).forEach(world::start);
        world.finish();
        return world;
    }

    private void strike() {
        int rank = world.random.nextInt(world.servers.length);
        int anybody = world.random.nextInt(world.servers.length + world.clients.size());
        long duration = world.random.nextLong(3500 * MILLISECOND);
        Server server = world.servers[rank];
        switch (world.random.nextInt(10)) {
            case 0 -> kill(rank, duration);
            case 1 -> wipe(rank, duration);
            case 2 -> server.stopFor(duration);
            case 3 -> cut(rank, anybody, duration);
            case 4 -> cut(anybody, rank, duration);
            case 5 -> {
                boolean clientsToo = world.random.nextBoolean();
                for (int other = 0; other < world.servers.length + (clientsToo ? world.clients.size() : 0); other++) {
                    cut(rank, other, duration);
                    cut(other, rank, duration);
                }
            }
            case 6 -> {
                world.clients.get(anybody % world.clients.size()).stopFor(duration);
                IntStream.range(0, 5).forEach(_ -> world.network.breakAny());
            }
            case 7 -> {
                server.run(server.holder::leave);
                world.after(duration / 8, () -> kill(rank, duration / 2));
            }
            case 8 -> {
                if (!world.holders.add(rank) && world.holders.size() > 3) {
                    world.holders.remove(rank);
                }
            }
            default -> {
                if (world.random.nextInt(3) == 0) {
                    IntStream.range(0, world.servers.length).forEach(each -> kill(each, duration));
                } else {
                    kill(rank, 0);
                }
            }
        }
    }

    private void kill(int rank, long downtime) {
        if (world.sabotage == Sabotage.EARLY_ACKNOWLEDGEMENT) {
            world.hosts[rank].rememberFiles();
        }
        world.servers[rank].killSoon();
        world.after(101 * MILLISECOND + downtime, () -> world.start(rank));
    }

    /** Removes the files of a holder, unless a member of some shard is lost already. */
    private void wipe(int rank, long downtime) {
        boolean survivable = IntStream.range(0, World.SHARDS)
                .allMatch(shard -> world.configs[shard].members().stream()
                        .allMatch(member -> world.hasMember(member.rank(), shard)));
        if (survivable) {
            world.reach("a holder without its files");
            world.servers[rank].kill();
            Arrays.fill(world.hosts[rank].files, null);
            world.after(downtime, () -> world.start(rank));
        }
    }

    private void cut(int from, int to, long duration) {
        world.network.setCut(from, to, true);
        world.after(duration, () -> world.network.setCut(from, to, false));
    }
}

package io.pgas.replication.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.memory.Zone;
import io.pgas.replication.internal.copy.ArrayStorage;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.protocol.Member;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A replicated service in simulated time, on one thread. The store of configurations stands in for consensus. */
final class World {
    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;
    static final int SHARDS = 3;

    private static final long FOUNDING_IDENTITY = 2;

    private record Event(long time, long number, Runnable action) {}

    final SplittableRandom random;
    final Sabotage sabotage;
    final Network network = new Network(this);
    final Host[] hosts;
    final Server[] servers;
    final List<Client> clients = new ArrayList<>();
    final ShardConfig[] configs = new ShardConfig[SHARDS];
    final Set<String> reached = new TreeSet<>();

    /** The ranks that may hold copies. */
    final Set<Integer> holders = new TreeSet<>();

    long now;
    boolean stormy;
    boolean calling = true;

    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::number));
    private final History[] histories =
            Stream.generate(History::new).limit(SHARDS * Counters.KEYS).toArray(History[]::new);
    private long eventCount;

    /** Founds a service on the first {@code founders} ranks. */
    World(long seed, int founders, int ranks, long timeout, Sabotage sabotage) {
        this.random = new SplittableRandom(seed);
        this.sabotage = sabotage;
        this.hosts =
                IntStream.range(0, ranks).mapToObj(rank -> new Host(this, rank)).toArray(Host[]::new);
        this.servers = new Server[ranks];
        IntStream.range(0, founders).forEach(holders::add);
        for (int shard = 0; shard < SHARDS; shard++) {
            List<Integer> first = candidates(shard).subList(0, ShardConfig.COPIES);
            configs[shard] = new ShardConfig(
                    1,
                    first.stream()
                            .map(rank -> new Member(rank, FOUNDING_IDENTITY))
                            .toList());
            for (int rank : first) {
                hosts[rank].files[shard] = new ArrayStorage();
                new Copy(hosts[rank].files[shard], Counters.LAYOUT).found(FOUNDING_IDENTITY, new Zone(0, 0));
            }
        }
        IntStream.range(0, ranks).forEach(this::start);
        IntStream.range(0, 2).forEach(client -> clients.add(new Client(this, ranks + client, timeout)));
        readMapped();
    }

    void start(int rank) {
        if (servers[rank] == null || !servers[rank].alive) {
            servers[rank] = new Server(this, hosts[rank]);
        }
    }

    void after(long nanos, Runnable action) {
        events.add(new Event(now + nanos, eventCount++, action));
    }

    void runFor(long nanos) {
        runUntil(() -> false, nanos);
    }

    /** Tells whether the condition came true in time. */
    boolean runUntil(BooleanSupplier condition, long nanos) {
        long end = now + nanos;
        long nextLook = now;
        for (int atOnce = 0; events.element().time <= end; ) {
            if (now >= nextLook) {
                if (condition.getAsBoolean()) {
                    return true;
                }
                nextLook = now + 20 * MILLISECOND;
                atOnce = 0;
            }
            assertTrue(++atOnce < 20_000, "calm: messages are going round without end");
            Event event = events.remove();
            now = event.time;
            event.action.run();
        }
        now = end;
        return condition.getAsBoolean();
    }

    long latency() {
        return 100_000 + random.nextLong(stormy && random.nextInt(50) == 0 ? 400 * MILLISECOND : MILLISECOND);
    }

    History history(int shard, int key) {
        return histories[shard * Counters.KEYS + key];
    }

    void reach(String situation) {
        reached.add(situation);
    }

    List<Integer> candidates(int shard) {
        List<Integer> ranks = new ArrayList<>(holders);
        Collections.rotate(ranks, -shard * 2);
        return ranks;
    }

    /** Consensus needs a rank to be in touch with another, at the least. The product is safe even if it needs no more. */
    boolean reachesStore(int rank) {
        return IntStream.range(0, servers.length)
                .anyMatch(other -> other != rank && !network.isCut(rank, other) && !network.isCut(other, rank));
    }

    void decide(int shard, ShardConfig next) {
        ShardConfig last = configs[shard];
        if (next.epoch() == last.epoch() + 1) {
            assertTrue(next.members().size() >= 2, "a set has shrunk to one");
            assertEquals(
                    next.members().size(),
                    next.members().stream().map(Member::rank).distinct().count());
            reach(next.primary() == last.primary() ? "a new set" : "a new primary");
            configs[shard] = next;
        }
    }

    /** Tells whether a rank has the copy that its shard's configuration names. */
    boolean hasMember(int rank, int shard) {
        ArrayStorage storage = hosts[rank].files[shard];
        return storage != null
                && storage.pageCount() > 0
                && configs[shard].members().contains(new Member(rank, storage.getLong(0)));
    }

    /** Tells whether every shard has its copies where they belong, and its primary too. */
    boolean isSettled() {
        return IntStream.range(0, SHARDS).allMatch(shard -> {
            List<Integer> wanted = candidates(shard).subList(0, ShardConfig.COPIES);
            return configs[shard].primary() == wanted.getFirst()
                    && configs[shard].members().size() == wanted.size()
                    && wanted.stream().allMatch(rank -> hasMember(rank, shard));
        });
    }

    /** Lets the service recover, and then demands that it is whole, answers every call, and has the same bytes on every copy. */
    void finish() {
        assertTrue(runUntil(this::isSettled, 90 * SECOND), () -> "recovery: stuck at " + Arrays.toString(configs));
        calling = false;
        runFor(3 * SECOND);
        Client last = new Client(this, servers.length + clients.size(), 30 * SECOND);
        clients.add(last);
        for (int counter = 0; counter < histories.length; counter++) {
            last.call(counter / Counters.KEYS, counter % Counters.KEYS, false);
        }
        assertTrue(
                runUntil(() -> clients.stream().allMatch(client -> client.open == 0), 30 * SECOND),
                "recovery: a call hangs");
        assertEquals(0, last.failures, "recovery: a call failed");
        runFor(SECOND);
        for (int shard = 0; shard < SHARDS; shard++) {
            int number = shard;
            long images = configs[shard].members().stream()
                    .map(member -> hosts[member.rank()].files[number].words(Layout.IMAGE, Counters.LAYOUT.imageEnd()))
                    .distinct()
                    .count();
            assertEquals(1, images, "alike: the copies differ");
        }
    }

    private void readMapped() {
        hosts[random.nextInt(hosts.length)].readMapped();
        after(random.nextLong(4 * MILLISECOND), this::readMapped);
    }
}

package io.pgas.replication.sim;

import static io.pgas.replication.sim.World.MILLISECOND;
import static io.pgas.replication.sim.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationSimulationTest {
    private static final long FIRST_SEED = Long.getLong("pgas.sim.seed", 0);
    private static final int SEEDS = Integer.getInteger("pgas.sim.seeds", 25);

    @Test
    void everySeedKeepsEveryPromise() {
        Set<String> reached = new TreeSet<>();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            try {
                reached.addAll(Storm.run(seed, Sabotage.NONE).reached);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError("seed " + seed + ": " + failure.getMessage(), failure);
            }
        }
        if (SEEDS > 1) {
            List<String> wanted = List.of(
                    "a holder without its files",
                    "a kill within a change",
                    "a mapped read",
                    "a new primary",
                    "a new set",
                    "a refill",
                    "a surplus copy",
                    "the outcome NOT_APPLIED",
                    "the outcome UNKNOWN");
            assertEquals(wanted, List.copyOf(reached));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "EARLY_ACKNOWLEDGEMENT, current|kept",
        "READ_WITHOUT_LEASE, current",
        "READ_PAST_PENDING, current",
        "RETRY_WITHOUT_DEDUPLICATION, once"
    })
    void catchesASabotage(Sabotage sabotage, String promise) {
        assertTrue(LongStream.range(0, 200).anyMatch(seed -> {
            try {
                Storm.run(seed, sabotage);
                return false;
            } catch (AssertionError broken) {
                return String.valueOf(broken.getMessage()).matches("(" + promise + "): .*");
            }
        }));
    }

    @Test
    void aPrimaryThatWakesAfterItsSuccessorHasWrittenReadsNothing() {
        readFromStoppedPrimary(Sabotage.NONE);
        AssertionError stale = assertThrows(AssertionError.class, () -> readFromStoppedPrimary(Sabotage.CLOCK_STOPS));
        assertTrue(stale.getMessage().startsWith("current"), stale.getMessage());
    }

    @Test
    void callsRideOutAKillWithinTwoAndAHalfSeconds() {
        for (int seed = 0; seed < 6; seed++) {
            World world = started(seed, 3, 3);
            world.servers[seed % 3].killSoon();
            world.runFor(5 * SECOND);
            world.start(seed % 3);
            assertUndisturbed(world, 2500 * MILLISECOND);
        }
    }

    @Test
    void aRollingRestartGivesNoErrorAndHardlyAPause() {
        World world = started(1, 3, 3);
        for (int rank = 0; rank < 3; rank++) {
            Server server = world.servers[rank];
            server.run(server.holder::leave);
            assertTrue(world.runUntil(() -> !server.holder.canHandOver(), SECOND));
            server.kill();
            Arrays.fill(server.host.files, null);
            world.runFor(3 * SECOND);
            world.start(rank);
            assertTrue(world.runUntil(world::isSettled, 5 * SECOND));
        }
        assertUndisturbed(world, 1500 * MILLISECOND);
    }

    @Test
    void growsToFiveHoldersAndDrainsBack() {
        World world = started(2, 3, 5);
        world.holders.addAll(List.of(3, 4));
        assertTrue(world.runUntil(world::isSettled, 10 * SECOND));
        assertTrue(IntStream.range(0, World.SHARDS).anyMatch(shard -> world.hasMember(4, shard)));
        world.holders.removeAll(List.of(3, 4));
        assertUndisturbed(world, 1500 * MILLISECOND);
        world.runFor(6 * SECOND);
        Arrays.stream(world.hosts[4].files).forEach(file -> assertNull(file));
    }

    @Test
    void aShardThatHasLostEveryCopyNeverReadsAsEmpty() {
        World world = started(3, 3, 3);
        for (int rank = 0; rank < 3; rank++) {
            world.servers[rank].kill();
            Arrays.fill(world.hosts[rank].files, null);
            world.start(rank);
        }
        world.runFor(40 * SECOND);
        assertTrue(world.clients.stream().allMatch(client -> client.failures > 0));
        assertEquals(1, world.configs[0].epoch());
    }

    private static World started(long seed, int founders, int ranks) {
        World world = new World(seed, founders, ranks, 30 * SECOND, Sabotage.NONE);
        world.runFor(3 * SECOND);
        world.clients.forEach(client -> client.longestWait = 0);
        return world;
    }

    private static void assertUndisturbed(World world, long longestWait) {
        world.finish();
        for (Client client : world.clients) {
            assertEquals(0, client.failures);
            assertTrue(client.longestWait <= longestWait, client.longestWait / MILLISECOND + " ms");
        }
    }

    private static void readFromStoppedPrimary(Sabotage sabotage) {
        World world = new World(0, 3, 3, 30 * SECOND, sabotage);
        world.runFor(3 * SECOND);
        world.calling = false;
        world.runFor(SECOND);
        Client writer = world.clients.get(0);
        Client reader = world.clients.get(1);
        for (int other : List.of(1, 2)) {
            world.network.setCut(other, 0, true);
            world.network.setCut(0, other, true);
            world.network.setCut(reader.address, other, true);
        }
        world.network.setCut(writer.address, 0, true);
        world.servers[0].stopFor(3 * SECOND);
        writer.call(0, 0, true);
        world.runFor(2900 * MILLISECOND);
        assertEquals(0, writer.open);
        reader.call(0, 0, false);
        world.runFor(SECOND);
        assertEquals(1, reader.open);
    }
}

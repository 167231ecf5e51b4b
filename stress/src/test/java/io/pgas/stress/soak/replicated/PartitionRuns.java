package io.pgas.stress.soak.replicated;

import static io.pgas.stress.soak.replicated.PartitionClient.REFUSED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.stress.soak.Hosts;
import io.pgas.testing.Await;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replicated service that a partition splits in two, with clients on both sides. The layer {@code holders} runs these. */
class PartitionRuns {
    /** How long the minority's clients wait before they give up. The majority's must ride out the takeover with no error. */
    private static final Duration TIMEOUT = Duration.ofSeconds(6);

    private static final String STALE_READ = "the minority's mapped reads";

    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void theMinorityRefusesEveryCallAndMappedReadWhileTheMajorityGoesOn(int holders) throws IOException {
        partitionAndHeal(holders, System.getProperty("java.class.path"));
    }

    @Test
    void aMappedReaderThatIgnoresItsLeaseIsCaught() throws IOException {
        try (Scratch classes = Scratch.onDisk()) {
            String classPath = Sabotage.READ_WITHOUT_LEASE.plantIn(classes.path());
            AssertionError stale = assertThrows(AssertionError.class, () -> partitionAndHeal(3, classPath));
            assertTrue(stale.getMessage().startsWith(STALE_READ), stale.getMessage());
        }
    }

    /** Each holder is lost in turn, so one of them is the lock's primary. */
    @Test
    void aLockIsKeptThroughEveryFailoverAndItsWaiterIsStillServed() throws IOException {
        int owner = 4;
        int waiter = 3;
        Hosts.Launcher launcher =
                (ranks, member, _) -> member < 3 ? Holder.program(ranks) : client(ranks, Await.PATIENCE);
        try (Hosts hosts = new Hosts(3, List.of(3, 3), TIMEOUT, launcher)) {
            hosts.startAll();
            Readiness.await(hosts);
            List.of(owner, waiter).forEach(client -> hosts.ask(client, "open"));
            long token = Long.parseLong(hosts.ask(owner, "lock"));
            hosts.on(waiter).send("lock");
            for (int holder = 0; holder < hosts.holders(); holder++) {
                hosts.on(holder).kill();
                // Every shard has a primary again.
                hosts.ask(owner, "put " + holder);
                hosts.start(holder);
                Readiness.await(hosts);
                assertEquals("true", hosts.ask(owner, "holds"));
            }
            assertEquals("unlocked", hosts.ask(owner, "unlock"));
            assertTrue(Long.parseLong(hosts.on(waiter).awaitLine("answer")) > token);
            hosts.assertNoneBroke();
        }
    }

    private static void partitionAndHeal(int holders, String classPath) throws IOException {
        // The minority has a client beside holder 0, and one on a host of its own. The majority's is beside the last
        // holder.
        int mapped = holders;
        int remote = holders + 1;
        int majority = holders + 2;
        List<Integer> minorityHosts = IntStream.concat(IntStream.range(0, holders / 2), IntStream.of(holders))
                .boxed()
                .toList();
        Hosts.Launcher launcher = (ranks, member, _) -> (member < holders
                        ? Holder.program(ranks)
                        : client(ranks, member == majority ? Await.PATIENCE : TIMEOUT))
                .classPath(classPath);
        try (Hosts hosts = new Hosts(holders, List.of(0, holders, holders - 1), TIMEOUT, launcher)) {
            hosts.startAll();
            Readiness.await(hosts);
            List.of(majority, mapped, remote).forEach(client -> hosts.ask(client, "open"));
            assertEquals("null", hosts.ask(majority, "put old"));
            assertEquals("true", hosts.ask(majority, "offer first"));
            assertEquals("old", hosts.ask(remote, "get"));
            Await.until(() -> readsSomeKeysMapped(hosts, mapped), () -> "the client beside holder 0 reads its copies");
            long minoritysToken = Long.parseLong(hosts.ask(mapped, "lock"));

            hosts.network().separate(minorityHosts, hosts.network().allBut(minorityHosts));
            // These reach primaries that have yet to notice anything. They come from the client that does not map,
            // since a
            // process with writes in flight would not read its copies.
            hosts.on(remote).send("put minority");
            assertEquals("old", hosts.ask(majority, "put new"));
            assertEquals("true", hosts.ask(majority, "offer second"));
            assertTrue(Long.parseLong(hosts.ask(majority, "lock")) > minoritysToken);
            assertEquals("false", hosts.ask(mapped, "holds"), "the lock has two holders");
            assertEquals("lost", hosts.ask(mapped, "unlock"));
            assertEquals(REFUSED, hosts.ask(mapped, "get"), STALE_READ);
            assertEquals(REFUSED, hosts.on(remote).awaitLine("answer"));
            hosts.on(remote).send("get, peek, tryLock");
            assertEquals(REFUSED, hosts.ask(mapped, "put mapped, tryLock, poll, offer third"));
            assertEquals(REFUSED, hosts.on(remote).awaitLine("answer"));
            assertEquals("new", hosts.ask(majority, "get"));

            // A refused update of unknown outcome may yet arrive from a client that lives, and would blur what follows.
            List.of(mapped, remote).forEach(client -> hosts.on(client).kill());
            hosts.network().heal();
            Readiness.await(hosts);
            hosts.start(mapped);
            hosts.ask(mapped, "open");
            assertEquals("new", hosts.ask(mapped, "get"));
            assertEquals("false", hosts.ask(mapped, "tryLock"));
            assertEquals("true", hosts.ask(majority, "holds"));
            for (String item : List.of("first", "second", "null")) {
                assertEquals(item, hosts.ask(mapped, "poll"));
            }
            hosts.assertNoneBroke();
        }
    }

    private static boolean readsSomeKeysMapped(Hosts hosts, int client) {
        long before = Long.parseLong(hosts.ask(client, "requests"));
        assertEquals("old", hosts.ask(client, "get"));
        return Long.parseLong(hosts.ask(client, "requests")) - before < PartitionClient.KEYS * 3 / 4;
    }

    private static Program client(Ranks ranks, Duration timeout) {
        return ranks.program(PartitionClient.class)
                .env("PGAS_TIMEOUT", timeout.toMillis() + "ms")
                .jvmOptions("-Xmx64m");
    }
}

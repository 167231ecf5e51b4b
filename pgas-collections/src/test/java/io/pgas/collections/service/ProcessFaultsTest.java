package io.pgas.collections.service;

import static io.pgas.collections.service.Agent.ask;
import static io.pgas.collections.service.Agent.askUntil;
import static io.pgas.collections.service.Agent.tell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.secure.Secret;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What happens to services in separate processes. The long stop lasts while the other tests run. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("processes")
class ProcessFaultsTest {
    private static LongStop longStop;

    @BeforeAll
    static void stopARank() {
        longStop = new LongStop();
        longStop.begin();
    }

    @AfterAll
    static void endTheStoppedRank() {
        longStop.close();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aRankStoppedForThirtySecondsGoesOnAndNeverWritesToReusedMemory() throws InterruptedException {
        longStop.finish();
    }

    @Test
    @Tag("slow")
    void ranksRejoinAtNewAddressesAndAfterTheSeedsNameFailedToResolve() throws IOException {
        try (Ranks ranks = service(2, Layout.AUTO);
                Scratch files = Scratch.onDisk()) {
            Path hosts = Files.writeString(files.path().resolve("hosts"), "127.0.0.2 seed.test\n");
            ranks.env("PGAS_SEEDS", "seed.test:" + Ports.free())
                    .env("PGAS_SECRET_FILE", secretIn(files))
                    .env("PGAS_TIMEOUT", "10s");
            Program seed = resolvingBy(hosts, onOwnHost(ranks)).env("PGAS_ADVERTISE", "seed.test");
            Program other = resolvingBy(hosts, onOwnHost(ranks));
            seed.env("PGAS_BIND", "127.0.0.2").start(0);
            other.env("PGAS_BIND", "127.0.0.3")
                    .env("PGAS_ADVERTISE", "127.0.0.3")
                    .start(1);
            Child client =
                    resolvingBy(hosts, onOwnHost(ranks)).without("PGAS_SIZE").startClient("client");
            tell(client, "fill squares 1000");

            ranks.rank(0).kill();
            ranks.rank(1).kill();
            Files.writeString(hosts, "");
            seed.env("PGAS_BIND", "127.0.0.4").start(0).awaitLine("joined");
            Child moved = other.env("PGAS_BIND", "127.0.0.5")
                    .env("PGAS_ADVERTISE", "127.0.0.5")
                    .start(1);
            moved.awaitLine("joined");
            askUntil(client, "count squares 0", "RankUnavailableException: rank 0");
            askUntil(client, "count squares 1", "RankUnavailableException: rank 1");

            Files.writeString(hosts, "127.0.0.4 seed.test\n");
            for (Child member : List.of(client, moved, ranks.rank(0))) {
                askUntil(member, "count squares 0", "ok all");
                askUntil(member, "count squares 1", "ok all");
            }
        }
    }

    @Test
    @Tag("slow")
    void anEarlierIncarnationThatWakesUpIsRefused() {
        try (Ranks ranks = service(2, Layout.AUTO).env("PGAS_SEEDS", "127.0.0.1:" + Ports.free())) {
            Scratch oldHost = ranks.newHeapDirectory();
            Scratch newHost = ranks.newHeapDirectory();
            Child owner = ranks.program(Agent.class).start(0);
            Child earlier = on(oldHost, ranks).start(1);
            String word = tell(owner, "attach 8");
            assertEquals("0", tell(earlier, "add " + word + " 1"));
            tell(earlier, "reach 1");

            earlier.pause();
            Child.run(List.of("cp", "-a", oldHost.path() + "/.", newHost.path().toString()));
            Program copied = on(newHost, ranks);
            Child refused = copied.start(1);
            String keep = UntrustedHeapTest.loss(refused.awaitFailure(), "cannot be trusted") + "/keep";
            Child later = copied.env("PGAS_ACCEPT_LOSS", keep).start(1);
            assertEquals("1", tell(later, "add " + word + " 1"));
            earlier.resume();
            assertTrue(ask(earlier, "add " + word + " 100").startsWith("failed"));
            askUntil(earlier, "add " + word + " 100", "rank 1 has come back with an older copy");
            assertEquals("2", tell(later, "add " + word + " 1"));
        }
    }

    @Test
    @Tag("slow")
    void aKillAtAnyStepOfRestartingLosesNothing() throws Exception {
        StepKiller killer = new StepKiller(
                "runtime.ServiceStart.hold",
                "heap.OrphanedSegments.takeOver",
                "cluster.Roster.claim",
                "cluster.Roster.publish");
        try (Ranks ranks = service(1, Layout.SHM)) {
            long entries = 0;
            do {
                // Each new client comes while the owner is down, and each start finds a segment to detach.
                if (entries > 0) {
                    try (Pgas client = Pgas.join(config(ranks).client().build())) {
                        assertEquals(entries, addEntry(client), killer.lastStep());
                    }
                    entries++;
                }
                try (Pgas owner = Pgas.join(config(ranks).build())) {
                    owner.attach(1 << 20);
                    assertEquals(entries++, addEntry(owner));
                    assertTrue(owner.metrics().getHeapReservedBytes() < 2 << 20);
                }
            } while (killer.killAtNextStep(ranks.program(Agent.class), 0));
            killer.assertEveryMethodWasHit();
        }
    }

    @Test
    @Tag("slow")
    void aKillAtAnyStepOfTheFirstStartIsNotTakenForALoss() throws Exception {
        StepKiller killer = new StepKiller("cluster.Roster.create", "heap.HeapFile.create", "runtime.Member.start");
        boolean early = true;
        while (early) {
            try (Ranks ranks = service(1, Layout.SHM)) {
                early = killer.killAtNextStep(ranks.program(Agent.class), 0);
                try (Pgas owner = Pgas.join(config(ranks).build())) {
                    assertEquals(0, addEntry(owner), killer.lastStep());
                }
                assertEquals(3, ranks.heaps().contents().size(), "the directory, the roster and the heap");
            }
        }
        killer.assertEveryMethodWasHit();
    }

    @Test
    @Tag("slow")
    void aRankWithoutItsHeapThrowsUntilTheLossIsAcceptedThoughItsPeerRestarted() {
        // The rank that is lost is also the one that decides what the name stands for.
        String map = InProcessService.nameRegisteredOn(1, 2);
        try (Ranks ranks = service(2, Layout.AUTO).env("PGAS_SEEDS", "127.0.0.1:" + Ports.free())) {
            ranks.program(Agent.class).start(0);
            onOwnHost(ranks).start(1);
            tell(ranks.rank(0), "fill " + map + " 1000");
            ranks.rank(1).kill();
            ranks.rank(0).kill();

            Child peer = ranks.program(Agent.class).start(0);
            peer.awaitLine("joined");
            Program emptyHanded = onOwnHost(ranks);
            Child empty = emptyHanded.start(1);
            String remedy = LostHeapTest.remedy(ask(empty, "count " + map + " 1"));
            assertEquals(remedy, LostHeapTest.remedy(askUntil(peer, "count " + map + " 1", "without its heap")));
            assertEquals("all", tell(peer, "count " + map + " 0"));

            empty.kill();
            Child accepted = emptyHanded.env("PGAS_ACCEPT_LOSS", remedy).start(1);
            for (Child member : List.of(accepted, peer)) {
                askUntil(member, "count " + map + " 1", "ok none");
                assertEquals("all", tell(member, "count " + map + " 0"));
            }
            tell(peer, "fill " + map + " 1000");
            assertEquals("all", tell(accepted, "count " + map + " 1"));
        }
    }

    static String secretIn(Scratch directory) throws IOException {
        return Files.writeString(Files.createTempFile(directory.path(), "secret", ""), Secret.generate())
                .toString();
    }

    private static Ranks service(int size, Layout layout) {
        return new Ranks(size, layout).env("PGAS_MODE", "service");
    }

    private static Program onOwnHost(Ranks ranks) {
        return on(ranks.newHeapDirectory(), ranks);
    }

    private static Program on(Scratch host, Ranks ranks) {
        return ranks.program(Agent.class).env("PGAS_DIR", host.path().toString());
    }

    private static Program resolvingBy(Path hosts, Program program) {
        return program.jvmOptions(
                "-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0", "-Dsun.net.inetaddr.negative.ttl=0");
    }

    private static PgasConfig.Builder config(Ranks ranks) {
        return PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster(ranks.cluster())
                .directory(ranks.heaps().path());
    }

    /** Checks that the entries are the numbers from 0, adds the next, and returns it. */
    private static long addEntry(Pgas member) {
        GlobalMap<Long, Long> map = GlobalMap.open(member, "entries", Codec.LONG, Codec.LONG);
        long next = map.size();
        assertEquals(
                LongStream.range(0, next).boxed().collect(Collectors.toMap(key -> key, key -> -key)), Map.copyOf(map));
        map.put(next, -next);
        return next;
    }
}

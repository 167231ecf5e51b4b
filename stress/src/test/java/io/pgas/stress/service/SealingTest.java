package io.pgas.stress.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.heap.Whereabouts;
import io.pgas.stress.harness.Child;
import io.pgas.stress.harness.Layout;
import io.pgas.stress.harness.Ranks;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which ends of real processes leave a heap that survives a reboot. */
class SealingTest {
    private static final long FAREWELL = -1;

    /** Never closes. Its threads write until the end, and a slow shutdown hook of its own writes last. */
    static final class Writer {
        public static void main(String[] arguments) throws InterruptedException {
            GlobalMap<Long, Long> map = map(Pgas.join());
            CountDownLatch writing = new CountDownLatch(2);
            for (long thread = 0; thread < 2; thread++) {
                long key = thread;
                Thread.ofPlatform().daemon().start(() -> {
                    map.put(key, 0L);
                    writing.countDown();
                    for (long value = 0; ; value++) {
                        map.put(key, value);
                    }
                });
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
                map.put(FAREWELL, FAREWELL);
            }));
            writing.await();
            IO.println("writing");
            if ("exit".equals(IO.readln())) {
                System.exit(0);
            }
        }
    }

    /** Takes a sealed heap into use and seals it again, before it becomes an {@link Agent}. */
    static final class Visitor {
        public static void main(String[] arguments) {
            Pgas.join().close();
            Agent.main(arguments);
        }
    }

    @AfterEach
    void endThePretence() {
        System.clearProperty(Whereabouts.BOOT_ID_PROPERTY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "exit", "return"})
    void aProgramThatNeverClosesSealsAfterItsOwnShutdownHooks(String end) {
        try (Ranks ranks = service()) {
            Child writer = ranks.program(Writer.class).start(0);
            writer.awaitLine("writing");
            if (end.equals("TERM")) {
                writer.signal(end);
            } else {
                writer.send(end);
            }
            assertEquals(end.equals("TERM") ? 143 : 0, writer.awaitExit());
            assertWholeAfterAReboot(ranks);
        }
    }

    @Test
    void aClientThatOutlivesAKilledRankSeals() {
        try (Ranks ranks = service()) {
            Child owner = ranks.program(Agent.class).start(0);
            owner.awaitLine("joined");
            Child client = ranks.program(Writer.class).startClient("client");
            client.awaitLine("writing");
            owner.kill();
            client.signal("TERM");
            client.awaitExit();
            assertWholeAfterAReboot(ranks);
        }
    }

    @Test
    void aKilledRanksHeapIsTrustedOnlyInThatBoot() {
        try (Ranks ranks = service()) {
            Child writer = ranks.program(Writer.class).start(0);
            writer.awaitLine("writing");
            writer.kill();
            reboot();
            UntrustedHeapTest.refusal(() -> join(ranks), "its host went down");
            endThePretence();
            try (Pgas owner = join(ranks)) {
                assertEquals(2, map(owner).keySet().stream().count());
            }
        }
    }

    @Test
    void aKillAtAnyStepOfUnsealingOrSealingLosesNothing() throws Exception {
        StepKiller killer =
                new StepKiller("heap.StoredHeap.map", "heap.StoredHeap.beginSession", "heap.StoredHeap.seal");
        try (Ranks ranks = service()) {
            long entries = 0;
            do {
                try (Pgas owner = join(ranks)) {
                    assertEquals(entries, map(owner).size());
                    map(owner).put(entries++, 0L);
                }
            } while (killer.killAtNextStep(ranks.program(Visitor.class), 0));
            killer.assertEveryMethodWasHit();
        }
    }

    private static void assertWholeAfterAReboot(Ranks ranks) {
        reboot();
        try (Pgas owner = join(ranks)) {
            assertEquals(FAREWELL, map(owner).get(FAREWELL));
            assertTrue(map(owner).containsKey(0L) && map(owner).containsKey(1L));
        }
    }

    private static void reboot() {
        System.setProperty(Whereabouts.BOOT_ID_PROPERTY, UUID.randomUUID().toString());
    }

    private static Ranks service() {
        return new Ranks(1, Layout.SHM).env("PGAS_MODE", "service");
    }

    private static Pgas join(Ranks ranks) {
        return Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster(ranks.cluster())
                .directory(ranks.heaps().path())
                .build());
    }

    private static GlobalMap<Long, Long> map(Pgas member) {
        return GlobalMap.open(member, "map", Codec.LONG, Codec.LONG);
    }
}

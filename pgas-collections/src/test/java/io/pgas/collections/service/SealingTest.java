package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.heap.FileIdentity;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which ends of real processes leave a heap that survives a reboot. */
@Tag("processes")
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
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                new File("no-such-file").deleteOnExit();
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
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

    /** Runs two services, each through its own copy of the library, as applications in one server do. */
    static final class TwoCopies {
        public static void main(String[] arguments) throws Exception {
            List<URL> classPath = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
            for (int rank = 0; rank < 2; rank++) {
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())
                        .loadClass(Application.class.getName())
                        .getMethod("start", String.class, String.class)
                        .invoke(null, arguments[0], "application-" + rank);
            }
        }
    }

    public static final class Application {
        private Application() {}

        public static void start(String directory, String cluster) {
            Pgas.join(PgasConfig.builder()
                    .mode(PgasConfig.Mode.SERVICE)
                    .cluster(cluster)
                    .directory(Path.of(directory))
                    .build());
        }
    }

    /** Counts its starts in a map, and dies as if killed. */
    static final class Counter {
        public static void main(String[] arguments) {
            IO.println("start " + map(Pgas.join()).merge(0L, 1L, Long::sum));
            Runtime.getRuntime().halt(0);
        }
    }

    @AfterEach
    void endThePretence() {
        System.clearProperty(FileIdentity.BOOT_ID_PROPERTY);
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
    void everyCopyOfTheLibraryInAJvmSeals() {
        try (Ranks ranks = service()) {
            String directory = ranks.heaps().path().toString();
            assertEquals(0, ranks.program(TwoCopies.class, directory).start(0).awaitExit(), ranks.transcript());

            reboot();
            for (String cluster : List.of("application-0", "application-1")) {
                try (Pgas owner = join(ranks, cluster)) {
                    assertEquals(2, ((FormattedHeap) ((Cluster) owner).route(0).heap()).incarnation());
                }
            }
        }
    }

    /** A container's own files get another device number at each start. */
    @Test
    void aKilledRanksHeapIsTrustedWhenItsOverlayHasBeenMountedAgain() {
        Needs.root();
        String script = """
                set -e; cd "$0"; mkdir lower upper work merged filler
                for start in 1 2; do
                  mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work merged
                  PGAS_DIR=$0/merged PGAS_MODE=service PGAS_CLUSTER=shop "$@"
                  umount merged; mount -t tmpfs tmpfs filler
                done""";
        try (Scratch layers = Scratch.inSharedMemory()) {
            List<String> command = new ArrayList<>(List.of(
                    "unshare", "--mount", "sh", "-c", script, layers.path().toString()));
            command.addAll(List.of(
                    ProcessHandle.current().info().command().orElseThrow(),
                    "--enable-native-access=ALL-UNNAMED",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Counter.class.getName()));
            try (Child container = Child.start("container", Child.builder(command))) {
                assertEquals("1", container.awaitLine("start"));
                assertEquals("2", container.awaitLine("start"));
                assertEquals(0, container.awaitExit());
            }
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
    @Tag("slow")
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
        System.setProperty(FileIdentity.BOOT_ID_PROPERTY, UUID.randomUUID().toString());
    }

    private static Ranks service() {
        return new Ranks(1, Layout.SHM).env("PGAS_MODE", "service");
    }

    private static Pgas join(Ranks ranks) {
        return join(ranks, ranks.cluster());
    }

    private static Pgas join(Ranks ranks, String cluster) {
        return Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster(cluster)
                .directory(ranks.heaps().path())
                .build());
    }

    private static GlobalMap<Long, Long> map(Pgas member) {
        return GlobalMap.open(member, "map", Codec.LONG, Codec.LONG);
    }
}

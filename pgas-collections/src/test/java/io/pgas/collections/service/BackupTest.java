package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.collections.internal.backup.Totals;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups of services in this JVM, and their restores. */
class BackupTest {
    private static final Duration LEASE = Duration.ofHours(1);
    private static final String LARGE = "x".repeat(300_000);
    private static final int MANY = 2500;
    private static final List<String> NAMES = List.of("counter", "empty", "jobs", "list", "map", "queue");

    private final Scratch scratch = Scratch.onDisk();
    private final Path file = scratch.path().resolve("backup");

    @AfterEach
    void removeFile() {
        scratch.close();
    }

    @ParameterizedTest(name = "{0} ranks to {1}, {2}")
    @CsvSource({"3, 2, MAPPED", "1, 3, MAPPED", "2, 1, AERON"})
    void aServiceOfAnySizeGetsContentsSettingsOrderAndAttempts(int from, int to, RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(from, route)) {
            List<Pgas> ranks = start(service, from);
            fill(ranks, MANY);
            assertEquals(NAMES.size(), backUp(service.client()).structures());
        }
        try (InProcessService service = new InProcessService(to, route)) {
            Pgas rank = start(service, to).getLast();
            restore((Cluster) service.client());
            assertFilled(rank, MANY);
            assertEquals(
                    (from - 1) % to,
                    GlobalQueue.open(rank, "queue", Codec.STRING).home());
            assertThrows(IllegalArgumentException.class, () -> GlobalMap.open(rank, "map", Codec.STRING, Codec.STRING));
        }
    }

    @Test
    void aPartitionsJobsKeepTheirOrderWithTheClaimedOnesFirst() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            WorkQueue<Long> jobs = WorkQueue.open(pgas, "jobs", Codec.LONG);
            LongStream.range(0, MANY).forEach(jobs::submit);
            LongStream.range(0, 100).forEach(_ -> jobs.poll(LEASE));
            backUp(pgas);
            jobs.destroy();
            restore((Cluster) pgas);
            WorkQueue<Long> restored = WorkQueue.open(pgas, "jobs", Codec.LONG);
            for (long job = 0; job < MANY; job++) {
                WorkQueue.Claim<Long> claim = restored.poll(LEASE);
                assertEquals(List.of(job, job < 100 ? 2 : 1), List.of(claim.job(), claim.attempt()));
            }
        }
    }

    @Test
    void delayedJobsStayHiddenUntilTheirDateAndDeadLettersStayDead() throws IOException, InterruptedException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            WorkQueue<Long> jobs =
                    WorkQueue.builder(pgas, "jobs", Codec.LONG).maxAttempts(1).open();
            jobs.submit(1L);
            assertTrue(jobs.poll(LEASE).release());
            jobs.submit(2L);
            assertTrue(WorkQueue.open(pgas, "jobs", Codec.LONG).poll(LEASE).release(Duration.ofDays(365)));
            jobs.submit(3L, Duration.ofDays(1));
            Duration delay = Duration.ofMillis(200);
            long start = System.nanoTime();
            jobs.submit(4L, delay);
            backUp(pgas);
            jobs.destroy();
            restore((Cluster) pgas);

            WorkQueue<Long> restored = WorkQueue.open(pgas, "jobs", Codec.LONG);
            assertEquals(4, restored.take(LEASE).job());
            assertTrue(System.nanoTime() - start >= delay.toNanos());
            assertEquals(List.of(), finish(restored).toList());
            assertEquals(
                    List.of(3L, 1L),
                    List.of(restored.size(), restored.deadLetters().size()));
            WorkQueue.Claim<Long> letter = restored.deadLetters().poll(LEASE);
            assertEquals(List.of(1L, 2), List.of(letter.job(), letter.attempt()));
        }
    }

    @Test
    void namesThatExistAreRefusedBeforeAnythingChanges() throws IOException {
        backUpSmallService();
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas pgas = start(service, 2).getFirst();
            GlobalCounter inTheWay = GlobalCounter.open(pgas, "queue");
            assertRefused(pgas, "exist in this service already: the counter \"queue\"");
            assertEquals(List.of("queue"), names(pgas));

            inTheWay.destroy();
            restore((Cluster) pgas);
            assertRefused(pgas, "has been restored into this service already");
            GlobalCounter.open(pgas, "counter").destroy();
            assertRefused(pgas, "exist in this service already");
            assertEquals(NAMES.subList(1, NAMES.size()), names(pgas));
        }
    }

    @Test
    void everyChangedByteAndEveryShorterOrLongerFileIsRefused() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING).set(1L, "one");
            GlobalCounter.open(pgas, "counter").set(3);
            backUp(pgas);
        }
        byte[] sound = Files.readAllBytes(file);
        for (int index = 0; index < sound.length; index++) {
            byte[] changed = sound.clone();
            changed[index] ^= (byte) (1 << index % 8);
            for (byte[] bytes : List.of(changed, Arrays.copyOf(sound, index), Arrays.copyOf(sound, sound.length + 1))) {
                try (FileChannel damaged = FileChannel.open(Files.write(file, bytes))) {
                    String refusal = assertThrows(PgasException.class, () -> CheckedBackup.read(damaged, "it", _ -> {}))
                            .getMessage();
                    assertTrue(refusal.matches("it is (damaged|empty|not a pgas backup).*"), refusal);
                }
            }
        }
    }

    @Test
    void aServiceWithoutRoomIsLeftAsItWas() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            GlobalCounter.open(pgas, "counter").set(3);
            GlobalQueue.open(pgas, "queue", Codec.STRING).addAll(Collections.nCopies(20, LARGE));
            backUp(pgas);
        }
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0, config -> config.heapLimit(2 << 20));
            assertRefused(pgas, "has no room for the backup, so nothing was restored");
            assertEquals(List.of(), names(pgas));
        }
    }

    /** What a user writes to a structure that can be opened after the kill must outlast the second restore. */
    @Test
    void aRestoreThatIsKilledBeforeAnyOperationShowsNothingUnfinishedAndCanBeRunAgain() throws IOException {
        backUpSmallService();
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas pgas = start(service, 2).getFirst();
            Set<String> seen = new TreeSet<>();
            for (int operations = 0; isKilledAfter(operations, pgas); operations++) {
                boolean isPublished = false;
                if (names(pgas).contains("counter")) {
                    try {
                        isPublished = GlobalCounter.open(pgas, "counter").compareAndSet(-7, 8);
                        assertTrue(isPublished, "a counter that can be opened has its value");
                    } catch (PgasException hidden) {
                        assertTrue(hidden.getMessage().contains("is being restored"), hidden::getMessage);
                    }
                    seen.add(isPublished ? "published" : "hidden");
                }
                if (operations % 7 == 0) {
                    ClusterSweep.run((Cluster) pgas, Await.PATIENCE);
                }
                restore((Cluster) pgas);
                assertEquals(isPublished, GlobalCounter.open(pgas, "counter").compareAndSet(8, -7));
                assertFilled(pgas, 3);
                Inventory.names((Cluster) pgas).forEach(Structure::destroy);
            }
            assertEquals(Set.of("hidden", "published"), seen);
        }
    }

    @Test
    void anUnfinishedRestoreIsInNoBackupAndCanBeAbandoned() throws IOException {
        backUpSmallService();
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas pgas = start(service, 2).getFirst();
            GlobalCounter.open(pgas, "own");
            for (int operations = 0; names(pgas).size() <= NAMES.size(); operations += 5) {
                assertTrue(isKilledAfter(operations, pgas));
            }
            assertEquals(new Totals(1, 1), backUp(pgas));
            assertEquals(NAMES.size(), Restore.abandonAll((Cluster) pgas));
            assertEquals(List.of("own"), names(pgas));
        }
    }

    @Test
    void aStructureThatIsDestroyedMeanwhileIsLeftOut() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas pgas = start(service, 2).getFirst();
            GlobalMap<Long, Long> doomed = GlobalMap.open(pgas, "doomed", Codec.LONG, Codec.LONG);
            LongStream.range(0, 4 * MANY).forEach(key -> doomed.set(key, key));
            GlobalCounter kept = GlobalCounter.open(pgas, "kept");
            assertEquals(new Totals(1, 1), backUp(pgas, _ -> doomed.destroy()));
            kept.destroy();
            restore((Cluster) pgas);
            assertEquals(List.of("kept"), names(pgas));
        }
    }

    /** After each batch, users claim and add more than a batch. So they overtake the dump, and would keep it going for ever. */
    @ParameterizedTest
    @ValueSource(strings = {"jobs", "queue", "list"})
    void aBackupThatUsersOutpaceEndsAndHasEachItemOnce(String kind) throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            Supplier<Collection<Long>> sequence = () -> kind.equals("list")
                    ? GlobalList.open(pgas, kind, Codec.LONG)
                    : GlobalQueue.open(pgas, kind, Codec.LONG);
            WorkQueue<Long> jobs = WorkQueue.open(pgas, "work", Codec.LONG);
            Consumer<Long> add = kind.equals("jobs") ? jobs::submit : sequence.get()::add;
            List<Long> first = LongStream.range(0, 3 * MANY).boxed().toList();
            first.forEach(add);
            backUp(pgas, written -> {
                assertTrue(written < 4 * MANY, "the backup does not end");
                for (int step = 0; step < MANY; step++) {
                    jobs.poll(LEASE);
                    add.accept(-1L);
                }
            });
            Inventory.names((Cluster) pgas).forEach(Structure::destroy);
            restore((Cluster) pgas);
            Stream<Long> restored = kind.equals("jobs")
                    ? finish(WorkQueue.open(pgas, "work", Codec.LONG))
                            .map(WorkQueue.Claim::job)
                            .sorted()
                    : sequence.get().stream().limit(first.size());
            assertEquals(first, restored.toList());
        }
    }

    /** Even keys, elements and jobs stay throughout. A map's value is one letter, repeated, in a length that changes. */
    @Test
    void aBackupUnderWritersAndCompactionHasAllThatStayedAndNothingTorn() throws Exception {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas pgas = start(service, 2).getFirst();
            GlobalMap<Long, String> map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
            GlobalQueue<Long> queue = GlobalQueue.open(pgas, "queue", Codec.LONG);
            GlobalList<Long> list = GlobalList.open(pgas, "list", Codec.LONG);
            WorkQueue<Long> jobs = WorkQueue.open(pgas, "jobs", Codec.LONG);
            for (long number = 0; number < 2 * MANY; number++) {
                map.set(number, "a");
                queue.add(number);
                list.add(number);
                jobs.submit(number);
            }
            AtomicBoolean stop = new AtomicBoolean();
            AtomicInteger batches = new AtomicInteger();
            AtomicLong steps = new AtomicLong();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(
                    () -> {
                        for (long step = 0; !stop.get(); step = steps.incrementAndGet()) {
                            long even = 2 * (step * 7919 % MANY);
                            map.set(
                                    even,
                                    Character.toString('a' + (int) (step % 26)).repeat(1 + (int) (step % 200)));
                            map.remove(even + 1);
                            map.set(2 * (MANY + step) + 1, "b");
                            queue.remove(even + 1);
                            list.remove(even + 1);
                            WorkQueue.Claim<Long> claim = jobs.poll(LEASE);
                            var _ = claim.job() % 2 == 0 ? claim.release() : claim.acknowledge();
                        }
                    },
                    task -> Thread.ofPlatform().start(task));
            try {
                backUp(pgas, _ -> {
                    long goal = steps.get() + 40;
                    if (batches.incrementAndGet() % 3 == 0) {
                        moveEveryBlock(pgas);
                    }
                    Await.until(() -> steps.get() > goal || writer.isDone(), () -> "the writer goes on");
                });
            } finally {
                stop.set(true);
                writer.get();
            }
        }
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            restore((Cluster) pgas);
            GlobalMap<Long, String> map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
            map.values()
                    .forEach(value -> assertEquals(1, value.chars().distinct().count(), value));
            assertHasTheEvenNumbers(map.keySet().stream().sorted());
            assertHasTheEvenNumbers(GlobalQueue.open(pgas, "queue", Codec.LONG).stream());
            assertHasTheEvenNumbers(GlobalList.open(pgas, "list", Codec.LONG).stream());
            assertHasTheEvenNumbers(finish(WorkQueue.open(pgas, "jobs", Codec.LONG))
                    .map(WorkQueue.Claim::job)
                    .sorted());
        }
    }

    private static void moveEveryBlock(Pgas pgas) {
        for (int rank = 0; rank < pgas.size(); rank++) {
            Heap heap = ((Cluster) pgas).route(rank).heap();
            for (Registration part : new Catalog(Pools.of(heap)).list()) {
                Kind kind = part.descriptor().kind();
                Pool pool = Pools.of(heap).open(part.token(), kind.poolKind());
                Optional.ofNullable(kind.relocator(pool, heap))
                        .ifPresent(mover -> Pools.of(heap).compact(pool, mover));
            }
        }
    }

    private static void assertHasTheEvenNumbers(Stream<Long> found) {
        assertEquals(
                LongStream.range(0, MANY).map(half -> 2 * half).boxed().toList(),
                found.filter(number -> number % 2 == 0).toList());
    }

    private static List<Pgas> start(InProcessService service, int size) {
        return IntStream.range(0, size).mapToObj(service::rank).toList();
    }

    private static List<String> elements(int count) {
        return Stream.concat(Stream.of("", LARGE), IntStream.range(0, count).mapToObj(Integer::toString))
                .toList();
    }

    private static void fill(List<Pgas> ranks, int count) {
        Pgas pgas = ranks.getFirst();
        List<String> elements = elements(count);
        GlobalMap<Integer, String> map = GlobalMap.open(pgas, "map", Codec.INTEGER, Codec.STRING);
        List<GlobalList<String>> lists = ranks.stream()
                .map(rank -> GlobalList.open(rank, "list", Codec.STRING))
                .toList();
        for (int index = 0; index < elements.size(); index++) {
            map.set(index, elements.get(index));
            lists.get(index / 2 % lists.size()).add(elements.get(index));
        }
        GlobalQueue.builder(pgas, "queue", Codec.STRING)
                .home(ranks.size() - 1)
                .capacity(elements.size())
                .open()
                .addAll(elements);
        GlobalQueue.open(pgas, "empty", Codec.UUID);
        GlobalCounter.open(pgas, "counter").set(-7);
        WorkQueue<String> jobs = WorkQueue.open(pgas, "jobs", Codec.STRING);
        jobs.submit("acknowledged");
        jobs.poll(LEASE).acknowledge();
        jobs.submit("claimed twice");
        jobs.poll(LEASE).release();
        jobs.poll(LEASE);
        jobs.submit("released");
        jobs.poll(LEASE).release();
        elements.forEach(jobs::submit);
    }

    private static void assertFilled(Pgas pgas, int count) {
        assertEquals(NAMES, names(pgas));
        List<String> elements = elements(count);
        GlobalMap<Integer, String> map = GlobalMap.open(pgas, "map", Codec.INTEGER, Codec.STRING);
        GlobalQueue<String> queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
        assertEquals(List.of(elements.size(), elements.size()), List.of(map.size(), queue.capacity()));
        assertTrue(
                elements.equals(
                        IntStream.range(0, elements.size()).mapToObj(map::get).toList()),
                "the map");
        assertTrue(elements.equals(List.copyOf(queue)), "the queue");
        assertTrue(elements.equals(List.copyOf(GlobalList.open(pgas, "list", Codec.STRING))), "the list");
        assertEquals(-7, GlobalCounter.open(pgas, "counter").get());
        Map<String, Integer> attempts = new HashMap<>(Map.of("claimed twice", 3, "released", 2));
        elements.forEach(job -> attempts.put(job, 1));
        finish(WorkQueue.open(pgas, "jobs", Codec.STRING))
                .forEach(claim -> assertEquals(attempts.remove(claim.job()), claim.attempt()));
        assertEquals(0, attempts.size());
    }

    private static <E> Stream<WorkQueue.Claim<E>> finish(WorkQueue<E> jobs) {
        return Stream.generate(() -> jobs.poll(LEASE))
                .takeWhile(Objects::nonNull)
                .filter(WorkQueue.Claim::acknowledge);
    }

    private static List<String> names(Pgas pgas) {
        return Inventory.names((Cluster) pgas).stream()
                .map(name -> name.descriptor().name())
                .toList();
    }

    private void backUpSmallService() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            List<Pgas> ranks = start(service, 2);
            fill(ranks, 3);
            backUp(ranks.getFirst());
        }
    }

    private Totals backUp(Pgas pgas) throws IOException {
        return backUp(pgas, _ -> {});
    }

    private Totals backUp(Pgas pgas, LongConsumer afterEachBatch) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            return Backup.write((Cluster) pgas, out, afterEachBatch);
        }
    }

    private void restore(Cluster cluster) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            Restore.run(cluster, CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
        }
    }

    private void assertRefused(Pgas pgas, String reason) {
        String refusal =
                assertThrows(PgasException.class, () -> restore((Cluster) pgas)).getMessage();
        assertTrue(refusal.contains(reason), refusal);
    }

    /** Runs a restore that dies when it has asked for so many routes, as each operation does. Returns false if it finished first. */
    private boolean isKilledAfter(int operations, Pgas pgas) throws IOException {
        AtomicInteger left = new AtomicInteger(operations);
        Cluster mortal = (Cluster) Proxy.newProxyInstance(
                Cluster.class.getClassLoader(), new Class<?>[] {Cluster.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("route") && left.getAndDecrement() <= 0) {
                        throw new Killed();
                    }
                    // It must be its own ranks, or it would count as replicated.
                    return switch (method.getName()) {
                        case "ranks" -> proxy;
                        case "equals" -> Proxy.isProxyClass(arguments[0].getClass());
                        default -> method.invoke(pgas, arguments);
                    };
                });
        try {
            restore(mortal);
            return false;
        } catch (Killed killed) {
            return true;
        }
    }

    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }
}

package io.pgas.collections.format;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.PointerGuard;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.PageArchive;
import io.pgas.testing.Scratch;
import io.pgas.testing.StoredService;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A service that was stored in format 1 opens whole and goes on working. If this fails after a release, the change has broken
 * users' heaps: mend the code. <b>A released fixture is never made anew.</b>
 */
class Format1Test {
    /** What the clock of the leases read when the fixture was written. */
    private static final long WRITTEN_AT_MILLIS = 1_000_000;

    private static final List<String> QUEUE = List.of("first", Format1.text(70_000));
    private static final List<String> LIST = List.of("a0", "a1", Format1.text(5000) + 0, Format1.text(5000) + 1);

    @ParameterizedTest(name = "with its roster: {0}")
    @ValueSource(booleans = {true, false})
    void aStoredServiceOpensWholeAndGoesOnWorking(boolean withRoster) throws IOException {
        try (Scratch scratch = Scratch.inSharedMemory();
                InputStream archive = Format1Test.class.getResourceAsStream(Format1.RESOURCE)) {
            PageArchive.restore(archive, StoredService.directory(scratch.path()));
            if (!withRoster) {
                Files.delete(StoredService.directory(scratch.path()).resolve("roster"));
            }
            Map<Long, String> entries = Format1.entries();
            AtomicLong millis = new AtomicLong(WRITTEN_AT_MILLIS);
            try (StoredService service = new StoredService(scratch.path())) {
                timeLeasesBy(millis, service);
                checkNames(service);
                checkContents(service, entries, QUEUE, LIST);
                checkSegments(service.rank(0), service.rank(1));
                checkJobs(service, millis);
                write(service.rank(1), entries);
            }
            try (StoredService service = new StoredService(scratch.path())) {
                timeLeasesBy(millis, service);
                checkContents(service, entries, List.of(QUEUE.get(1), "x", "y", "z", "full"), List.of("a1", "b", "c"));
                assertEquals(
                        "new", Format1.jobs(service.rank(0)).poll(Format1.LEASE).job());
            }
        }
    }

    @Test
    void aHeapThatHoldsMoreThanItsLimitIsMigratedAndKeepsThatLimit() throws IOException {
        try (Scratch scratch = Scratch.inSharedMemory();
                InputStream archive = Format1Test.class.getResourceAsStream(Format1.RESOURCE)) {
            PageArchive.restore(archive, StoredService.directory(scratch.path()));
            try (StoredService service = new StoredService(scratch.path(), 1 << 20)) {
                Inventory fuller = Inventory.of(
                        service.cluster(), Format1.map(service.rank(0)).rankOf(2L));
                assertTrue(fuller.limitBytes() == 1 << 20 && fuller.reservedBytes() > 1 << 20, fuller::toString);
                checkContents(service, Format1.entries(), QUEUE, LIST);
            }
        }
    }

    private static void timeLeasesBy(AtomicLong millis, StoredService service) {
        for (int member = 0; member < StoredService.SIZE; member++) {
            for (int rank = 0; rank < StoredService.SIZE; rank++) {
                ((Cluster) service.rank(member)).route(rank).heap().attachment(LeaseClock.class, _ -> millis::get);
            }
        }
    }

    /** Comes first, since opening a name that is not found would create it. */
    private static void checkNames(StoredService service) {
        for (int rank = 0; rank < StoredService.SIZE; rank++) {
            Set<String> expected = new TreeSet<>(Set.of("map", "pointers", "list", "jobs"));
            Format1.SAMPLES.forEach(sample -> expected.add("codec " + sample.name()));
            Set<String> found = new TreeSet<>();
            Inventory.of(service.cluster(), rank)
                    .parts()
                    .forEach(part -> found.add(part.descriptor().name()));
            assertTrue(found.remove("queue") || rank == 0, "the queue is on its home rank");
            assertEquals(expected, found);
        }
    }

    private static void checkContents(
            StoredService service, Map<Long, String> entries, List<String> queued, List<String> listed) {
        // A block that the tracers miss would be freed here, and one that the allocator has lost track of would be
        // counted.
        for (Tally tally : ClusterSweep.run(service.cluster(), Await.PATIENCE)) {
            assertTrue(tally.isEmpty() && tally.obstacles().isEmpty(), tally::toString);
        }
        for (Pgas pgas : List.of(service.rank(0), service.rank(1))) {
            GlobalMap<Long, String> map = Format1.map(pgas);
            assertEquals(entries.size(), map.size());
            assertTrue(entries.equals(new HashMap<>(map)), "iteration gives the entries");
            LongStream.range(0, Format1.KEYS)
                    .forEach(key -> assertTrue(Objects.equals(entries.get(key), map.get(key)), "key " + key));
            Format1.SAMPLES.forEach(sample -> checkSample(pgas, sample));

            GlobalQueue<String> queue = Format1.queue(pgas);
            assertEquals(
                    List.of(1, Format1.QUEUE_CAPACITY, queued.size()),
                    List.of(queue.home(), queue.capacity(), queue.size()));
            assertEquals(queued, List.copyOf(queue));
            assertEquals(listed, List.copyOf(Format1.list(pgas)));
        }
    }

    private static <T> void checkSample(Pgas pgas, Format1.Sample<T> sample) {
        GlobalMap<T, T> map = sample.open(pgas);
        assertTrue(Objects.deepEquals(sample.value(), map.get(sample.value())), sample.name());
        assertEquals(1, map.size());
    }

    /** A restart detaches segments, guarded or not. Their pointers must not come to name the new ones. */
    private static void checkSegments(Pgas first, Pgas second) {
        GlobalPtr top = first.attach(Long.BYTES).pointer();
        GlobalPtr node = second.attach(64).pointer();
        for (String name : List.of("attached", "retired")) {
            GlobalPtr old = new GlobalPtr(Format1.pointers(first).get(name));
            assertThrows(InvalidPointerException.class, () -> first.memory().getLong(old));
            assertThrows(InvalidPointerException.class, () -> first.retire(old));
        }
        first.memory().putLong(top, node.bits());
        try (PointerGuard guard = first.guard()) {
            first.retire(guard.protect(top));
            assertEquals(0, first.memory().getLong(node));
        }
    }

    private static void checkJobs(StoredService service, AtomicLong millis) {
        WorkQueue<String> jobs = Format1.jobs(service.rank(0));
        Map<String, Integer> expected = new TreeMap<>(Map.of("released", 2));
        IntStream.range(0, Format1.WAITING_JOBS).forEach(job -> expected.put("job " + job, 1));
        assertEquals(expected.size() + 1, jobs.size());
        millis.addAndGet(Format1.LEASE.minusSeconds(1).toMillis());
        assertEquals(expected, finishAll(jobs));
        millis.addAndGet(Format1.LEASE.toMillis());
        assertEquals(Map.of("claimed", 2), finishAll(jobs));
        assertEquals(0, jobs.size());
    }

    /** Returns each job's attempt. */
    private static Map<String, Integer> finishAll(WorkQueue<String> jobs) {
        Map<String, Integer> attempts = new TreeMap<>();
        for (WorkQueue.Claim<String> claim; (claim = jobs.poll(Format1.LEASE)) != null; ) {
            attempts.merge(claim.job(), claim.attempt(), Integer::sum);
            assertTrue(claim.acknowledge());
        }
        return attempts;
    }

    /** Frees stored blocks, reuses stored free ones, and doubles the buckets again. */
    private static void write(Pgas pgas, Map<Long, String> entries) {
        GlobalMap<Long, String> map = Format1.map(pgas);
        for (long key = 2; key < 4 * Format1.KEYS; key += 2) {
            assertTrue(Objects.equals(entries.put(key, "w" + key), map.put(key, "w" + key)), "key " + key);
        }
        assertEquals(entries.remove(3L), map.remove(3L));

        GlobalQueue<String> queue = Format1.queue(pgas);
        assertEquals(QUEUE.getFirst(), queue.poll());
        queue.addAll(List.of("x", "y", "z", "full"));
        assertFalse(queue.offer("too many"));

        GlobalList<String> list = Format1.list(pgas);
        list.addAll(List.of("b", "c"));
        list.removeAll(List.of(LIST.get(0), LIST.get(2), LIST.get(3)));

        Format1.jobs(pgas).submit("new");
        assertTrue(GlobalQueue.open(pgas, Format1.DESTROYED, Codec.UUID).isEmpty());
    }
}

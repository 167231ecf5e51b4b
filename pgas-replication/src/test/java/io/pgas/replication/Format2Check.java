package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.map.Feeds;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.Change;
import io.pgas.collections.internal.topic.TopicOperations;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Checks that a service holds all that {@link MakeFixtures} stored, and that each structure goes on working. */
final class Format2Check {
    private static final Duration SLACK = Duration.ofDays(1);

    private final Pgas pgas;
    private final Cluster cluster;

    /** A backup has no events, claims or owners of locks. */
    private final boolean isRestored;

    private Format2Check(Pgas pgas, boolean isRestored) {
        this.pgas = pgas;
        this.cluster = ((Cluster) pgas).structures();
        this.isRestored = isRestored;
    }

    static void assertOpenedWhole(Pgas rank) throws InterruptedException {
        new Format2Check(rank, false).checkAll();
    }

    static void assertRestoredWhole(Pgas rank) throws InterruptedException {
        new Format2Check(rank, true).checkAll();
    }

    private void checkAll() throws InterruptedException {
        checkNames();
        checkMap();
        Format2.SAMPLES.forEach(this::checkSample);
        checkCache("own lifetime", Duration.ZERO, Duration.ZERO, 0);
        checkCache("after write", Format2.AFTER_WRITE, Duration.ZERO, 0);
        checkCache("after access", Duration.ZERO, Format2.AFTER_ACCESS, 0);
        checkCache("bounded", Duration.ZERO, Duration.ZERO, Format2.MAXIMUM_BYTES);
        checkCache("feed", Duration.ZERO, Duration.ZERO, 0);
        checkFeed();
        checkTopic();
        checkSequences();
        checkJobs();
        checkLocks();
        assertEquals(Format2.COUNT + 1, GlobalCounter.open(pgas, "counter").incrementAndGet());
        assertTrue(GlobalQueue.open(pgas, "destroyed", Codec.UUID).isEmpty());
        if (!isRestored) {
            checkSegment();
        }
    }

    /** Comes first, since opening a name that is not found would create it. */
    private void checkNames() {
        Set<String> expected = new TreeSet<>(Set.of("map", "numbers", "own lifetime", "after write", "after access"));
        expected.addAll(Set.of("bounded", "feed", "topic", "queue", "bounded queue", "list", "jobs", "counter"));
        expected.addAll(Set.of("free lock", "held lock"));
        Format2.SAMPLES.forEach(sample -> expected.add(sample.name()));
        assertEquals(
                List.copyOf(expected),
                Inventory.names(cluster).stream()
                        .map(name -> name.descriptor().name())
                        .toList());
    }

    /** The writes free stored blocks, and reuse stored free ones. */
    private void checkMap() {
        GlobalMap<Long, String> map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
        Map<Long, String> entries = Format2.entries();
        assertHolds(entries, map);
        Map<Long, String> written = new HashMap<>();
        LongStream.range(0, Format2.KEYS / 2).forEach(key -> written.put(2 * key, "w" + key));
        map.putAll(written);
        entries.putAll(written);
        assertHolds(entries, map);
    }

    private static void assertHolds(Map<Long, String> entries, GlobalMap<Long, String> map) {
        assertEquals(entries.size(), map.size());
        assertTrue(entries.equals(new HashMap<>(map)), "iteration gives the entries");
        assertTrue(
                entries.equals(
                        map.getAll(LongStream.range(0, Format2.KEYS).boxed().toList())),
                "each key is found");
    }

    private <T> void checkSample(Format2.Sample<T> sample) {
        GlobalQueue<T> queue = sample.open(pgas);
        assertTrue(Objects.deepEquals(sample.value(), queue.peek()), sample.name());
        assertTrue(queue.remove(sample.value()), () -> sample.name() + " is encoded as it was, as a key must be");
        assertTrue(queue.isEmpty(), sample.name());
    }

    /** No public method tells a map's options or an entry's deadline, so those are taken from its dump. */
    private void checkCache(String name, Duration afterWrite, Duration afterAccess, long maximumBytes) {
        List<Long> policy = List.of(0L, 0L, 0L);
        Map<String, Long> deadlines = new HashMap<>();
        Structure structure = structure(name);
        for (Item item : dump(structure)) {
            if (item.type() == 0) {
                deadlines.put(
                        Codec.STRING.decode(item.key()),
                        describe(structure, item).get("expiresAtMillis"));
            } else {
                policy = LongStream.of(item.numbers()).boxed().toList();
            }
        }
        assertEquals(List.of(afterWrite.toMillis(), afterAccess.toMillis(), maximumBytes), policy, name);
        assertEndsAfter(Format2.OWN_LIFETIME, deadlines.get("timed"), name);
        if (afterWrite.isPositive()) {
            assertEndsAfter(afterWrite, deadlines.get("plain"), name);
        } else if (afterAccess.isPositive()) {
            // Such an entry may stay for up to an eighth longer.
            assertEndsWithin(afterAccess, afterAccess.plus(afterAccess.dividedBy(8)), deadlines.get("plain"), name);
        } else {
            assertNull(deadlines.get("plain"), name);
        }
        GlobalMap<String, String> cache = Format2.strings(pgas, name);
        assertEquals(Map.of("plain", "a", "timed", "b"), cache.getAll(Set.of("plain", "timed")), name);
        assertEquals(2, cache.size(), name);
    }

    private static void assertEndsAfter(Duration length, Long deadline, String what) {
        assertEndsWithin(length, length, deadline, what);
    }

    /** A partition that had stored its time goes on from there, and any other goes by the date. */
    private static void assertEndsWithin(Duration least, Duration most, Long deadline, String what) {
        assertNotNull(deadline, what);
        assertTrue(
                Stream.of(System.currentTimeMillis(), Format2.WRITTEN.toEpochMilli())
                        .map(start -> Duration.ofMillis(deadline - start))
                        .anyMatch(
                                left -> left.compareTo(least.minus(SLACK)) > 0 && left.compareTo(most.plus(SLACK)) < 0),
                () -> what + " ends at " + deadline);
    }

    private void checkFeed() {
        Format2.strings(pgas, "feed").set("plain", "new");
        Structure feed = structure("feed");
        Map<String, List<String>> changes = new HashMap<>();
        ranksOf(feed).forEach(rank -> {
            for (byte[] event : retained(from -> Feeds.read(feed, rank, from))) {
                Change change = Change.read(event);
                changes.computeIfAbsent(Codec.STRING.decode(change.key()), _ -> new ArrayList<>())
                        .add(change.type() + " " + Codec.STRING.decode(change.value()));
            }
        });
        if (isRestored) {
            assertEquals("PUT new", changes.get("plain").getLast());
        } else {
            assertEquals(List.of("PUT removed", "REMOVED removed", "PUT a", "PUT new"), changes.get("plain"));
            assertEquals(List.of("PUT expired", "EXPIRED expired", "PUT b"), changes.get("timed"));
        }
    }

    private void checkTopic() {
        GlobalTopic.open(pgas, "topic", Codec.STRING, Format2.RETAINED_BYTES).publish("new");
        Structure topic = structure("topic");
        var shard = topic.shard(
                TopicOperations.TABLE, topic.descriptor().placement().firstRank());
        assertEquals(
                with(isRestored ? List.of() : Format2.MESSAGES, "new"),
                retained(from -> shard.get(TopicOperations.LOG.read(), from)).stream()
                        .map(Codec.STRING::decode)
                        .toList());
    }

    /** Reads a log as a subscriber does that has been away since its start. */
    private static List<byte[]> retained(Function<Position, Batch> log) {
        Batch batch = log.apply(new Position(0, 0));
        assertEquals(0, batch.missed() + batch.missedAfter());
        return batch.events();
    }

    private void checkSequences() {
        GlobalQueue<String> queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
        assertEquals(Format2.QUEUE.size(), queue.size());
        queue.add("new");
        List<String> drained = new ArrayList<>();
        queue.drainTo(drained);
        assertEquals(with(Format2.QUEUE, "new"), drained);

        GlobalQueue<String> bounded = GlobalQueue.open(pgas, "bounded queue", Codec.STRING);
        assertEquals(1, bounded.home());
        assertTrue(bounded.offer("new"));
        assertFalse(bounded.offer("too many"));
        assertEquals(with(Format2.BOUNDED_QUEUE, "new"), List.copyOf(bounded));

        GlobalList<String> list = GlobalList.open(pgas, "list", Codec.STRING);
        assertEquals(Format2.LIST.size(), list.size());
        list.add("new");
        assertEquals(with(Format2.LIST, "new"), List.copyOf(list));
    }

    private void checkJobs() throws InterruptedException {
        WorkQueue<String> jobs = WorkQueue.open(pgas, "jobs", Codec.STRING);
        jobs.submit("new");
        Map<String, Integer> expected = new TreeMap<>(Map.of("waiting", 1, "due", 1, "lapsed", 2, "new", 1));
        IntStream.range(0, Format2.RELEASED_JOBS).forEach(job -> expected.put("released " + job, 2));
        Map<String, Long> expectedToStay = new TreeMap<>(Map.of("delayed", 0L, "put off", 1L, "dead", 1L));
        if (isRestored) {
            expected.put("leased", 2);
        } else {
            expectedToStay.put("leased", 1L);
        }
        assertEquals(expected.size() + expectedToStay.size() - 1, jobs.size());

        Map<String, Integer> attempts = new TreeMap<>();
        for (int left = expected.size(); left > 0; left--) {
            WorkQueue.Claim<String> claim = jobs.poll(Format2.JOB_LEASE, Await.PATIENCE);
            assertNotNull(claim, () -> "only these jobs came: " + attempts);
            attempts.put(claim.job(), claim.attempt());
            assertTrue(claim.acknowledge());
        }
        assertEquals(expected, attempts);
        assertNull(jobs.poll(Format2.JOB_LEASE));
        assertEquals(List.of("dead"), jobs.deadLetters().stream().toList());

        Map<String, Long> staying = new TreeMap<>();
        Structure structure = structure("jobs");
        for (Item item : dump(structure)) {
            String job = Codec.STRING.decode(item.value());
            staying.put(job, describe(structure, item).get("attempts"));
            if (job.equals("delayed") || job.equals("put off")) {
                // A restore shortens a delay to the longest that there is.
                Duration delay = isRestored ? Duration.ofDays(365) : Format2.DELAY;
                assertEndsAfter(delay, describe(structure, item).get("dueAtMillis"), job);
            }
        }
        assertEquals(expectedToStay, staying);
    }

    private void checkLocks() {
        GlobalLock free = GlobalLock.open(pgas, "free lock");
        assertTrue(free.tryLock());
        assertEquals(number("token") + 1, free.fencingToken());
        free.unlock();
        GlobalLock held = GlobalLock.open(pgas, "held lock");
        assertEquals(Format2.LOCK_LEASE, held.lease());
        assertEquals(!isRestored, held.isLocked());
    }

    /** A restart detaches segments. Their pointers must not come to name the new ones. */
    private void checkSegment() {
        GlobalPtr old = new GlobalPtr(number("segment"));
        assertEquals(old.rank(), pgas.attach(Long.BYTES).pointer().rank());
        assertThrows(InvalidPointerException.class, () -> pgas.memory().getLong(old));
    }

    private long number(String key) {
        return GlobalMap.open(pgas, "numbers", Codec.STRING, Codec.LONG).get(key);
    }

    private Structure structure(String name) {
        return Structure.listed(cluster, Inventory.lookUp(cluster, name).descriptor());
    }

    private static IntStream ranksOf(Structure structure) {
        Placement placement = structure.descriptor().placement();
        return IntStream.range(placement.firstRank(), placement.endRank()).filter(structure::hasPartOn);
    }

    private static List<Item> dump(Structure structure) {
        List<Item> items = new ArrayList<>();
        ranksOf(structure)
                .forEach(rank -> structure.descriptor().kind().contents().dump(structure, rank, items::add));
        return items;
    }

    private static Map<String, Long> describe(Structure structure, Item item) {
        return structure.descriptor().kind().contents().describe(item);
    }

    private static List<String> with(List<String> elements, String last) {
        return Stream.concat(elements.stream(), Stream.of(last)).toList();
    }
}

package io.pgas.replication;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.internal.heap.FileIdentity;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.PageArchive;
import io.pgas.testing.Scratch;
import io.pgas.testing.StoredService;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;

/**
 * Writes what {@link Format2Test} expects, in today's formats, into the directory that it is given. That is how a format gets its
 * fixtures when it is released. <b>A released fixture is never made anew</b>: it stands for what users have.
 */
final class MakeFixtures {
    private static final Duration MOMENT = Duration.ofMillis(1);

    private MakeFixtures() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1
                || Duration.between(Format2.WRITTEN, Instant.now()).toHours() != 0) {
            throw new IllegalArgumentException(
                    "give the directory to write into, and run this under faketime at " + Format2.WRITTEN);
        }
        // Every reader is then of another boot, on this machine too.
        System.setProperty(FileIdentity.BOOT_ID_PROPERTY, UUID.randomUUID().toString());
        Path target = Files.createDirectories(Path.of(arguments[0]));
        writeDirect(target);
        writeReplicated(target);
    }

    private static void writeDirect(Path target) throws IOException {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            try (StoredService service = new StoredService(scratch.path())) {
                fill(service.rank(0), service.rank(1));
            }
            PageArchive.write(
                    StoredService.directory(scratch.path()), Files.newOutputStream(target.resolve(Format2.DIRECT)));
        }
    }

    /** The holders stop one after another, so shards change hands and the voters' log has more than the founding. */
    private static void writeReplicated(Path target) throws IOException {
        try (Holders holders = new Holders(Format2.HOLDERS)) {
            Pgas client = holders.client();
            fill(holders.holder(0), client);
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(target.resolve(Format2.BACKUP)))) {
                Backup.write(((Cluster) client).structures(), out, _ -> {});
            }
            ((RunningRank) client).halt();
            IntStream.range(0, Format2.HOLDERS).forEach(holders::stop);
            for (int rank = 0; rank < Format2.HOLDERS; rank++) {
                PageArchive.write(
                        holders.clusterDirectory(rank), Files.newOutputStream(target.resolve(Format2.holder(rank))));
            }
        }
    }

    /** Leaves the second member with a lock, which it keeps if it is halted. */
    private static void fill(Pgas first, Pgas second) {
        GlobalMap<Long, String> map = GlobalMap.open(first, "map", Codec.LONG, Codec.STRING);
        LongStream.range(0, Format2.KEYS).forEach(key -> map.set(key, "old"));
        map.putAll(Format2.entries());
        map.keySet().retainAll(Format2.entries().keySet());
        Format2.SAMPLES.forEach(sample -> store(first, sample));
        fillCaches(first);
        fillSequences(first, second);
        fillJobs(first);
        GlobalCounter.open(first, "counter").set(Format2.COUNT);
        Format2.MESSAGES.forEach(GlobalTopic.open(first, "topic", Codec.STRING, Format2.RETAINED_BYTES)::publish);

        GlobalMap<String, Long> numbers = GlobalMap.open(first, "numbers", Codec.STRING, Codec.LONG);
        numbers.set("segment", first.attach(Long.BYTES).pointer().bits());
        GlobalLock free = GlobalLock.open(first, "free lock");
        free.lock();
        try {
            numbers.set("token", free.fencingToken());
        } finally {
            free.unlock();
        }
        GlobalLock.open(second, "held lock", Format2.LOCK_LEASE).lock();

        GlobalMap<String, String> destroyed = Format2.strings(first, "destroyed");
        destroyed.set("key", "value");
        destroyed.destroy();
    }

    private static <T> void store(Pgas pgas, Format2.Sample<T> sample) {
        sample.open(pgas).add(sample.value());
    }

    private static void fillCaches(Pgas pgas) {
        for (GlobalMap.Builder<String, String> builder : List.of(
                cache(pgas, "own lifetime"),
                cache(pgas, "after write").expireAfterWrite(Format2.AFTER_WRITE),
                cache(pgas, "after access").expireAfterAccess(Format2.AFTER_ACCESS),
                cache(pgas, "bounded").maximumBytes(Format2.MAXIMUM_BYTES),
                cache(pgas, "feed").changeFeed())) {
            GlobalMap<String, String> cache = builder.open();
            cache.set("plain", "removed");
            cache.remove("plain");
            cache.set("plain", "a");
            cache.set("timed", "expired", MOMENT);
            Await.until(() -> cache.size() == 1, () -> "the entry's expiry");
            cache.set("timed", "b", Format2.OWN_LIFETIME);
        }
    }

    private static GlobalMap.Builder<String, String> cache(Pgas pgas, String name) {
        return GlobalMap.builder(pgas, name, Codec.STRING, Codec.STRING);
    }

    private static void fillSequences(Pgas first, Pgas second) {
        GlobalQueue<String> queue = GlobalQueue.open(first, "queue", Codec.STRING);
        queue.add("polled");
        Format2.QUEUE.forEach(element -> queue.addAll(List.of(element, "removed")));
        queue.remove();
        queue.removeAll(List.of("removed"));
        GlobalQueue.builder(first, "bounded queue", Codec.STRING)
                .home(1)
                .capacity(Format2.BOUNDED_QUEUE.size() + 1)
                .open()
                .addAll(Format2.BOUNDED_QUEUE);

        for (int index = 0; index < Format2.LIST.size(); index++) {
            GlobalList.open(index % 2 == 0 ? first : second, "list", Codec.STRING)
                    .addAll(List.of(Format2.LIST.get(index), "removed"));
        }
        GlobalList.open(first, "list", Codec.STRING).removeAll(List.of("removed"));
    }

    /** Each job is claimed while no other can be, since there is no order between the partitions. */
    private static void fillJobs(Pgas pgas) {
        WorkQueue<String> jobs = WorkQueue.open(pgas, "jobs", Codec.STRING);
        claim(jobs, "acknowledged").acknowledge();
        claim(WorkQueue.builder(pgas, "jobs", Codec.STRING).maxAttempts(1).open(), "dead")
                .release();
        claim(jobs, "leased");
        claim(jobs, "put off").release(Format2.DELAY);
        jobs.submit("delayed", Format2.DELAY);
        List<WorkQueue.Claim<String>> claims = IntStream.range(0, Format2.RELEASED_JOBS)
                .mapToObj(job -> claim(jobs, "released " + job))
                .toList();
        jobs.submit("lapsed");
        jobs.poll(MOMENT);
        claims.forEach(WorkQueue.Claim::release);
        jobs.submit("due", MOMENT);
        jobs.submit("waiting");
    }

    private static WorkQueue.Claim<String> claim(WorkQueue<String> jobs, String job) {
        jobs.submit(job);
        return jobs.poll(Format2.JOB_LEASE);
    }
}

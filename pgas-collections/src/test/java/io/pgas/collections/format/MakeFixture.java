package io.pgas.collections.format;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.testing.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Writes a service with the contents that {@link Format1Test} expects, in today's format, to the path that it is given. That is how a
 * format gets its fixture when it is released. <b>A released fixture is never made anew</b>: it stands for the heaps that users have.
 */
public final class MakeFixture {
    private MakeFixture() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("give the path of the file to write, and nothing else");
        }
        try (Scratch scratch = Scratch.inSharedMemory()) {
            try (StoredService service = new StoredService(scratch.path())) {
                fill(service.rank(0), service.rank(1));
            }
            ByteArrayOutputStream archive = new ByteArrayOutputStream();
            PageArchive.write(StoredService.directory(scratch.path()), archive);
            Files.write(Path.of(arguments[0]), archive.toByteArray());
            IO.println(
                    "wrote " + archive.size() + " bytes of heap format " + HeapHeader.FORMAT + " to " + arguments[0]);
        }
    }

    private static void fill(Pgas first, Pgas second) {
        GlobalMap<Long, String> map = Format1.map(first);
        LongStream.range(0, Format1.KEYS).forEach(key -> map.set(key, "old"));
        Format1.map(second).putAll(Format1.entries());
        map.keySet().retainAll(Format1.entries().keySet());
        Format1.SAMPLES.forEach(sample -> store(first, sample));

        GlobalQueue<String> queue = GlobalQueue.builder(first, "queue", Codec.STRING)
                .home(1)
                .capacity(Format1.QUEUE_CAPACITY)
                .open();
        queue.addAll(List.of("polled", "first", "removed", Format1.text(70_000), "removed last"));
        queue.remove();
        queue.removeAll(List.of("removed", "removed last"));

        for (String element : List.of("a", "removed", Format1.text(5000))) {
            Format1.list(first).add(element + 0);
            Format1.list(second).add(element + 1);
        }
        Format1.list(first).removeIf(element -> element.startsWith("removed"));

        fillJobs(first);
        guardAndRetire(first, second);

        GlobalMap<Long, Long> destroyed = GlobalMap.open(first, Format1.DESTROYED, Codec.LONG, Codec.LONG);
        LongStream.range(0, 10).forEach(key -> destroyed.set(key, key));
        destroyed.destroy();
    }

    private static <T> void store(Pgas pgas, Format1.Sample<T> sample) {
        sample.open(pgas).set(sample.value(), sample.value());
    }

    /** Each job is claimed while no other can be, since there is no order between the partitions. */
    private static void fillJobs(Pgas pgas) {
        WorkQueue<String> jobs = Format1.jobs(pgas);
        jobs.submit("acknowledged");
        jobs.poll(Format1.LEASE).acknowledge();
        jobs.submit("claimed");
        jobs.poll(Format1.LEASE);
        jobs.submit("released");
        jobs.poll(Format1.LEASE).release();
        LongStream.range(0, Format1.WAITING_JOBS).forEach(job -> jobs.submit("job " + job));
    }

    /** Leaves a segment that is retired, but protected by a guard that is never closed. */
    private static void guardAndRetire(Pgas first, Pgas second) {
        GlobalPtr top = first.attach(Long.BYTES).pointer();
        GlobalPtr node = second.attach(64).pointer();
        first.memory().putLong(top, node.bits());
        first.retire(first.guard().protect(top));
        Format1.pointers(first).set("attached", top.bits());
        Format1.pointers(first).set("retired", node.bits());
    }
}

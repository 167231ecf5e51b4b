package io.pgas.collections.format;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A service of three ranks whose threads change its structures until they are killed, and a listing of what it holds. This uses only the
 * public API of the release that wrote format 1, so it runs on that release too. Fixtures depend on the names and the listing.
 */
public final class ChurnedService {
    public static final String NAME = "churned";
    public static final int SIZE = 3;

    /** Each structure has a thread to itself, so that nobody finishes what a preempted thread has left half done. */
    private static final int SETS = 18;

    /** Enough for one partition's buckets to need a second tier of blocks. */
    private static final int LARGE_MAP_ENTRIES = 6300;

    private static final Duration LEASE = Duration.ofMillis(1);
    private static final int MOST_ELEMENTS = 40;

    private ChurnedService() {}

    /** Takes the directory, and then "list", "client" or the number of a rank that is to write. */
    public static void main(String[] arguments) throws InterruptedException {
        Path base = Path.of(arguments[0]);
        switch (arguments[1]) {
            case "list" -> listing(startAll(base).getFirst()).forEach(IO::println);
            case "client" -> {
                IO.println("mapped " + Pgas.join(config(base).client().build()).routeKind(0));
                IO.readln();
            }
            default -> churn(start(base, Integer.parseInt(arguments[1])));
        }
        Runtime.getRuntime().halt(0);
    }

    public static PgasConfig.Builder config(Path base) {
        return PgasConfig.builder()
                .transport(PgasConfig.Transport.SHM)
                .cluster(NAME)
                .directory(base)
                .size(SIZE)
                .jmx(false);
    }

    public static Pgas start(Path base, int rank) {
        return Pgas.join(config(base).mode(PgasConfig.Mode.SERVICE).rank(rank).build());
    }

    public static List<Pgas> startAll(Path base) {
        return IntStream.range(0, SIZE).mapToObj(rank -> start(base, rank)).toList();
    }

    /** Returns a line for each structure. It finishes every job, to learn its attempt. */
    public static List<String> listing(Pgas pgas) throws InterruptedException {
        List<String> lines = new ArrayList<>(List.of(line("large", entries(largeMap(pgas)))));
        for (int set = 0; set < SETS; set++) {
            lines.add(line("map " + set, entries(map(pgas, set))));
            GlobalQueue<String> queue = queue(pgas, set);
            lines.add(line("queue " + set + " of " + queue.size() + " on " + queue.home(), List.copyOf(queue)));
            lines.add(line("list " + set, List.copyOf(list(pgas, set))));
            List<String> jobs = new ArrayList<>();
            for (WorkQueue<String> work = jobs(pgas, set); work.size() > 0; ) {
                WorkQueue.Claim<String> claim = work.poll(Duration.ofHours(1), LEASE);
                if (claim != null && claim.acknowledge()) {
                    jobs.add(claim.job() + " #" + claim.attempt());
                }
            }
            lines.add(line("jobs " + set, jobs.stream().sorted().toList()));
        }
        return lines;
    }

    private static void churn(Pgas pgas) {
        if (pgas.rank() == 0) {
            GlobalMap<Long, String> large = largeMap(pgas);
            LongStream.iterate(0, key -> key + 1)
                    .filter(key -> large.rankOf(key) == 1)
                    .limit(LARGE_MAP_ENTRIES)
                    .forEach(key -> large.set(key, ""));
        }
        for (int set = 0; set < SETS; set++) {
            GlobalList<String> list = list(pgas, set);
            list.add("stays on " + pgas.rank());
            if (set % SIZE == pgas.rank()) {
                GlobalMap<Long, String> map = map(pgas, set);
                GlobalQueue<String> queue = queue(pgas, set);
                WorkQueue<String> jobs = jobs(pgas, set);
                forever(step -> changeMap(map, step));
                forever(step -> changeQueue(queue, step));
                forever(step -> changeJobs(jobs, step));
            }
            if (set % SIZE != pgas.rank()) {
                forever(step -> changeList(list, pgas.rank(), step));
            }
        }
        IO.println("writing");
        IO.readln();
    }

    private static void changeMap(GlobalMap<Long, String> map, long step) {
        long key = ThreadLocalRandom.current().nextLong(MOST_ELEMENTS);
        if (step % 3 == 0) {
            map.remove(key);
        } else {
            map.set(key, "value " + step);
        }
    }

    private static void changeQueue(GlobalQueue<String> queue, long step) {
        if (!queue.offer("element " + step)) {
            queue.poll();
            queue.remove("element " + (step - 2));
        }
    }

    private static void changeList(GlobalList<String> list, int rank, long step) {
        list.add(rank + "/" + step);
        list.remove(rank + "/" + (step - 5));
    }

    private static void changeJobs(WorkQueue<String> jobs, long step) {
        jobs.submit("job " + step);
        while (jobs.size() > 3 * MOST_ELEMENTS) {
            WorkQueue.Claim<String> claim = jobs.poll(LEASE);
            int fate = ThreadLocalRandom.current().nextInt(4);
            if (claim != null && fate > 0) {
                var _ = fate == 1 ? claim.release() : claim.acknowledge();
            }
        }
    }

    private static void forever(LongConsumer step) {
        Thread.ofPlatform()
                .daemon()
                .start(() -> LongStream.iterate(0, number -> number + 1).forEach(step));
    }

    private static List<String> entries(GlobalMap<Long, String> map) {
        List<String> entries = new ArrayList<>();
        map.forEach((key, value) -> entries.add(key + "=" + value + "=" + map.get(key)));
        return entries.stream().sorted().toList();
    }

    private static String line(String name, List<String> contents) {
        return name + ": " + contents.size() + " with the hash " + contents.hashCode();
    }

    private static GlobalMap<Long, String> largeMap(Pgas pgas) {
        return GlobalMap.open(pgas, "large", Codec.LONG, Codec.STRING);
    }

    private static GlobalMap<Long, String> map(Pgas pgas, int set) {
        return GlobalMap.open(pgas, "map " + set, Codec.LONG, Codec.STRING);
    }

    private static GlobalQueue<String> queue(Pgas pgas, int set) {
        return GlobalQueue.builder(pgas, "queue " + set, Codec.STRING)
                .capacity(MOST_ELEMENTS)
                .open();
    }

    private static GlobalList<String> list(Pgas pgas, int set) {
        return GlobalList.open(pgas, "list " + set, Codec.STRING);
    }

    private static WorkQueue<String> jobs(Pgas pgas, int set) {
        return WorkQueue.open(pgas, "jobs " + set, Codec.STRING);
    }
}

import example.PushThenPop;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.pgas.*;
import io.pgas.collections.*;
import io.pgas.collections.chronicle.ChronicleBytes;
import io.pgas.micrometer.PgasMeters;
import io.pgas.samples.LockFreeStack;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Runs the fragments of the last release's manual, and checks their results. release/compatibility replaces each line
 * "// example PAGE-N" with the N-th Java example of that page.
 */
public final class Manual {
    /** Runs on every rank of a job. */
    public static void main(String[] arguments) throws Exception {
        Pgas configured =
                // example configuration-1
        try (Pgas pgas = configured) {
            codecs(pgas);
            list(pgas);
            map(pgas);
            queue(pgas);
            workQueue(pgas);
            strides(pgas);
            nonBlocking(pgas);
            signals(pgas);
            windowLock(pgas);
            guards(pgas);
            meters(pgas);
            pgas.barrier();
            if (pgas.rank() == 0) {
                IO.println("manual: OK");
            }
        }
    }

    /** The example that joins for itself. */
    public static final class Fence {
        public static void main(String[] arguments) {
            // example one-sided-1
            IO.println("fence: OK");
        }
    }

    /** The examples that start their own ranks. */
    public static final class Local {
        public static void main(String[] arguments) {
            // example own-structures-2

            System.setProperty("route", "MAPPED");
            PushThenPop race = new PushThenPop();
            JJ_Result result = new JJ_Result();
            race.first(result);
            race.second(result);
            expect(List.of(1L, 2L), List.of(result.r1, result.r2));
            IO.println("local: OK");
            System.exit(0); // The example closes its cluster in a shutdown hook.
        }
    }

    static void codecs(Pgas pgas) {
        // example codecs-1
        // example codecs-2
        // example codecs-3
        expect("enum Side(BUY, SELL)", sides.id());
        expect(6L, length);

        var book = GlobalMap.open(pgas, "book", dates, orders);
        Order order = new Order("ACME", Side.SELL, 7, List.of(new UUID(1, 2)));
        book.put(LocalDate.ofEpochDay(pgas.rank()), order);
        pgas.barrier();
        expect(order, book.get(LocalDate.ofEpochDay(next(pgas))));
    }

    static void list(Pgas pgas) {
        // example list-1
        expect(pgas.size(), log.size());
        expect(true, log.contains("rank " + next(pgas) + " is up"));
    }

    static long reported;

    static void report(String path, long hits) {
        reported += hits;
    }

    static void map(Pgas pgas) {
        List<String> paths = List.of("/a", "/b", "/a");
        // example map-1
        expect(2L * pgas.size(), hits.get("/a"));
        expect(4L * pgas.size(), pgas.allReduce(Reduction.SUM, reported));
    }

    static void queue(Pgas pgas) throws InterruptedException {
        // example queue-1
        jobs.put("job");
        frames.put(new byte[1]);
        pgas.barrier();
        expect("job", jobs.take());
        expect(1024 - pgas.size(), frames.remainingCapacity());
    }

    static final List<String> rendered = new CopyOnWriteArrayList<>();

    static void render(String job) {
        rendered.add(job);
    }

    static Void work(Pgas pgas, List<String> failed) throws InterruptedException {
        // example work-queue-1
    }

    static void workQueue(Pgas pgas) throws InterruptedException {
        var worker = new FutureTask<>(() -> work(pgas, List.of()));
        Thread thread = Thread.ofPlatform().start(worker);
        var jobs = WorkQueue.open(pgas, "thumbnails", Codec.STRING);
        while (pgas.allReduce(Reduction.SUM, (long) rendered.size()) < pgas.size()) {
            Thread.sleep(10);
        }
        while (jobs.size() > 0) {
            Thread.sleep(10);
        }
        thread.interrupt();
        thread.join();
        expect(InterruptedException.class, worker.exceptionNow().getClass());
        expect(Collections.nCopies(rendered.size(), "cat.png"), rendered);
    }

    static void strides(Pgas pgas) {
        var memory = pgas.memory();
        int rows = 2;
        int columns = 4;
        double[] column = new double[rows];
        try (Window window = pgas.createWindow(8 * rows * columns)) {
            GlobalPtr matrix = window.pointer(next(pgas));
            memory.put(matrix, new double[] {0, 1, 2, 3, 4, 5, 6, 7});
            // example one-sided-2
        }
        expect("[3.0, 7.0]", Arrays.toString(column));
    }

    static void nonBlocking(Pgas pgas) {
        var memory = pgas.memory();
        int bin = 1;
        long[] top = new long[1];
        long[] bottom = new long[1];
        try (Window window = pgas.createWindow(8 * 5)) {
            GlobalPtr histogram = window.pointer(next(pgas));
            GlobalPtr counter = histogram.plus(16);
            GlobalPtr above = histogram.plus(24);
            GlobalPtr below = histogram.plus(32);
            memory.put(histogram, new long[] {10, 20, 30, 40, 50});
            // example one-sided-3
            halo.join();
            expect(21L, memory.getLong(histogram.plus(8 * bin)));
            expect(List.of(30L, 31L), List.of(ticket.join(), memory.getLong(counter)));
            expect(List.of(40L, 50L), List.of(top[0], bottom[0]));
        }
    }

    /** The example is both the sender and the receiver, so each rank waits for its own signal. */
    static void signals(Pgas pgas) {
        var memory = pgas.memory();
        long[] message = {42};
        int sender = pgas.rank();
        try (Window window = pgas.createWindow(16)) {
            GlobalPtr inbox = window.pointer(next(pgas));
            GlobalPtr arrived = inbox.plus(8);
            // example one-sided-4
            expect(42L, memory.getLong(inbox));
        }
    }

    static void windowLock(Pgas pgas) {
        var memory = pgas.memory();
        int target = 0;
        long amount = 5;
        long[] account = new long[1];
        try (Window window = pgas.createWindow(8)) {
            // example one-sided-5
            window.fence();
            expect(amount * pgas.size(), memory.getLong(window.pointer(target)));
        }
    }

    static final int BELOW = 0;
    static final int VALUE = 1;

    static OptionalLong pop(Pgas pgas, GlobalPtr top) {
        var memory = pgas.memory();
        long[] words = new long[2];
        // example own-structures-1
    }

    static void guards(Pgas pgas) {
        GlobalPtr node = pgas.attach(16).pointer();
        pgas.memory().putLong(node.plus(8 * VALUE), 42);
        try (Window window = pgas.createWindow(8)) {
            GlobalPtr top = window.pointer(next(pgas));
            pgas.memory().putLong(top, node.bits());
            expect(OptionalLong.of(42), pop(pgas, top));
            expect(OptionalLong.empty(), pop(pgas, top));
        }
    }

    /** The names in the table of counters, which dashboards use. */
    static void meters(Pgas pgas) {
        var registry = new SimpleMeterRegistry();
        new PgasMeters(pgas).bindTo(registry);
        String names = "requests.sent requests.served requests.failed retries connections.opened frames.refused "
                + "callers ranks.up ranks.down heap.reserved heap.limit";
        for (String name : names.split(" ")) {
            registry.get("pgas." + name).meter();
        }
    }

    static int next(Pgas pgas) {
        return (pgas.rank() + 1) % pgas.size();
    }

    static void assertTrue(boolean condition) {
        expect(true, condition);
    }

    static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("expected " + expected + ", but got " + actual);
        }
    }
}

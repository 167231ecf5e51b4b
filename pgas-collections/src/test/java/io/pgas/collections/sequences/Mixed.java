package io.pgas.collections.sequences;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/** A rank that works on one queue and one list with several threads, and prints what it saw. */
final class Mixed {
    static final int THREADS = 2;
    static final int QUEUED = 2_000;
    static final int LISTED = 150;

    /** An item is its producer's number times this, plus its place in that producer's order. */
    static final long PER_PRODUCER = 1_000_000;

    private Mixed() {}

    public static void main(String[] arguments) throws Exception {
        try (Pgas pgas = Pgas.join();
                ExecutorService threads = Executors.newCachedThreadPool()) {
            GlobalQueue<Long> queue = GlobalQueue.builder(pgas, "jobs", Codec.LONG)
                    .capacity(32)
                    .home(1)
                    .open();
            GlobalList<Long> list = GlobalList.open(pgas, "log", Codec.LONG);
            List<Callable<String>> tasks = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                long first = ((long) pgas.rank() * THREADS + thread) * PER_PRODUCER;
                long rivalsFirst = (first + 3 * PER_PRODUCER) % (PER_PRODUCER * THREADS * pgas.size());
                tasks.add(() -> produce(queue, first));
                tasks.add(() -> consume(queue));
                tasks.add(() -> appendAndRemove(list, first, rivalsFirst));
            }
            pgas.barrier();
            for (Future<String> report : threads.invokeAll(tasks)) {
                IO.println(report.get());
            }
            pgas.barrier();
            IO.println("left " + queue.size());
            IO.println(line("listed", List.copyOf(list)));
        }
    }

    private static String produce(GlobalQueue<Long> queue, long first) throws InterruptedException {
        for (int index = 0; index < QUEUED; index++) {
            queue.put(first + index);
        }
        return "produced";
    }

    private static String consume(GlobalQueue<Long> queue) throws InterruptedException {
        List<Long> taken = new ArrayList<>();
        while (taken.size() < QUEUED) {
            taken.add(queue.take());
            queue.drainTo(taken, Math.min(taken.size() % 3, QUEUED - taken.size()));
        }
        return line("taken", taken);
    }

    /** Removes every third item of its own, and races another thread for that one's. */
    private static String appendAndRemove(GlobalList<Long> list, long first, long rivalsFirst) {
        List<Long> removed = new ArrayList<>();
        for (int index = 0; index < LISTED; index++) {
            list.add(first + index);
            if (index % 3 == 2) {
                for (long item : new long[] {rivalsFirst + index - 2, first + index - 2}) {
                    if (list.remove(item)) {
                        removed.add(item);
                    }
                }
            }
        }
        return line("removed", removed);
    }

    private static String line(String label, List<Long> items) {
        return items.stream().map(item -> " " + item).collect(Collectors.joining("", label, ""));
    }
}

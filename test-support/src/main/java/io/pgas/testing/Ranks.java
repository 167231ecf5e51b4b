package io.pgas.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cluster of JVMs with a name and a heap directory of its own. Closing it kills them and removes its files. */
public final class Ranks implements AutoCloseable {
    private final int size;
    private final Scratch heaps = Scratch.inSharedMemory();
    private final Map<String, String> environment = new HashMap<>();
    private final List<Child> started = new CopyOnWriteArrayList<>();
    private final Map<Integer, Child> latest = new ConcurrentHashMap<>();
    private final List<Scratch> scratches = new CopyOnWriteArrayList<>(List.of(heaps));
    private @Nullable String publicClassPath;

    /** Prepares a cluster. No rank runs until a {@link #program} starts it. */
    public Ranks(int size, Layout layout) {
        this.size = size;
        environment.put("PGAS_CLUSTER", String.valueOf(heaps.path().getFileName()));
        environment.put("PGAS_SIZE", Integer.toString(size));
        environment.put("PGAS_DIR", heaps.path().toString());
        environment.putAll(layout.environment());
    }

    /** Runs {@code main} on every rank, fails unless all succeed, and returns their standard output in rank order. */
    public static List<String> run(int size, Layout layout, Class<?> main, String... arguments) {
        try (Ranks ranks = new Ranks(size, layout)) {
            ranks.program(main, arguments).startAll();
            ranks.awaitSuccess();
            return ranks.output();
        }
    }

    /** Sets a variable for every process that starts from now on. */
    public Ranks env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Describes a process of this cluster that runs {@code main} on the test's class path. */
    public Program program(Class<?> main, String... arguments) {
        return new Program(this, main.getName(), List.of(arguments));
    }

    /** Returns the number of ranks. */
    public int size() {
        return size;
    }

    /** Returns the cluster's name. */
    public String cluster() {
        return environment.getOrDefault("PGAS_CLUSTER", "");
    }

    /** Returns the directory that {@code PGAS_DIR} names. */
    public Scratch heaps() {
        return heaps;
    }

    /** Returns one more heap directory, as another host would have. It goes with the cluster. */
    public Scratch newHeapDirectory() {
        Scratch directory = Scratch.inSharedMemory();
        scratches.add(directory);
        return directory;
    }

    /** Returns the process that was last started as {@code rank}. */
    public Child rank(int rank) {
        Child child = latest.get(rank);
        if (child == null) {
            throw new IllegalStateException("rank " + rank + " has not been started");
        }
        return child;
    }

    /** Waits for every rank to print a line that starts with {@code prefix}; returns the lines' rests. */
    public List<String> awaitLineFromAll(String prefix) {
        return all().stream().map(child -> child.awaitLine(prefix)).toList();
    }

    /** Sends a line to every rank that is alive. */
    public void sendToAll(String line) {
        all().stream().filter(Child::isAlive).forEach(child -> child.send(line));
    }

    /** Fails as soon as one of {@code ranks} does; with none named, any rank. */
    public void awaitSuccess(int... ranks) {
        awaitSuccess(Await.PATIENCE, ranks);
    }

    /** Like {@link #awaitSuccess(int...)}, with a timeout of its own. */
    public void awaitSuccess(Duration timeout, int... ranks) {
        List<Child> running = new ArrayList<>(
                ranks.length == 0
                        ? all()
                        : IntStream.of(ranks).mapToObj(this::rank).toList());
        Await.until(
                () -> {
                    running.removeIf(Ranks::hasSucceeded);
                    return running.isEmpty();
                },
                timeout,
                () -> "the ranks exit\n" + transcript());
    }

    /** Returns the standard output of every rank's latest process, in rank order. */
    public List<String> output() {
        return all().stream().flatMap(child -> child.output().stream()).toList();
    }

    /** Returns the state and output of every process so far, for a failure's message. */
    public String transcript() {
        return started.stream().map(Child::transcript).collect(Collectors.joining());
    }

    @Override
    public void close() {
        started.forEach(Child::close);
        scratches.forEach(Scratch::close);
    }

    Map<String, String> environment() {
        return environment;
    }

    Child startRank(int rank, ProcessBuilder builder) {
        Child child = start("rank " + rank, builder);
        latest.put(rank, child);
        return child;
    }

    Child start(String name, ProcessBuilder builder) {
        Child child = Child.start(name, builder, this::transcript);
        started.add(child);
        return child;
    }

    /** Returns a copy of the class path that any user can read: the original is often under a private home. */
    synchronized String publicClassPath() {
        if (publicClassPath == null) {
            Scratch copies = Scratch.onDisk();
            scratches.add(copies);
            copies.share();
            List<String> entries = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                Path source = Path.of(entry);
                if (!entry.isEmpty() && Files.exists(source)) {
                    entries.add(copies.copy(source, entries.size() + "-" + source.getFileName())
                            .toString());
                }
            }
            publicClassPath = String.join(File.pathSeparator, entries);
        }
        return publicClassPath;
    }

    private List<Child> all() {
        return IntStream.range(0, size)
                .filter(latest::containsKey)
                .mapToObj(this::rank)
                .toList();
    }

    private static boolean hasSucceeded(Child child) {
        if (child.isAlive()) {
            return false;
        }
        child.awaitSuccess();
        return true;
    }
}

package io.pgas.cli.replicated;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Ports;
import io.pgas.testing.Scratch;
import io.pgas.testing.Surveys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A service of three founders, each a {@code pgas serve} with a directory of its own. Nobody tells them to keep copies. */
final class Holders implements AutoCloseable {
    static final int FOUNDERS = 3;

    private static final String CLUSTER = "shop";

    /** What the holders are started with, beyond the usual. */
    final Map<String, String> environment = new HashMap<>();

    private final Scratch scratch = Scratch.inSharedMemory();
    private final List<String> seeds = Stream.generate(Ports::free)
            .distinct()
            .limit(FOUNDERS)
            .map(port -> "127.0.0.1:" + port)
            .toList();
    private final Map<Integer, Child> running = new TreeMap<>();
    private final Map<Child, String> urls = new HashMap<>();
    private final List<Child> started = new ArrayList<>();
    private final List<Pgas> clients = new ArrayList<>();
    private final IntFunction<List<String>> prefixes;
    private Pgas observer;

    Holders() {
        this(_ -> List.of());
    }

    /** Takes what goes before each holder's command. */
    Holders(IntFunction<List<String>> prefixes) {
        this.prefixes = prefixes;
        IntStream.range(0, FOUNDERS).forEach(this::start);
    }

    Path scratch() {
        return scratch.path();
    }

    Path directory(int rank) {
        return scratch.path().resolve("host-" + rank);
    }

    Path files(int rank) {
        return Leftovers.clusterDirectory(directory(rank), CLUSTER);
    }

    Child holder(int rank) {
        return running.get(rank);
    }

    /** Returns where a holder serves that path. */
    String url(int rank, String path) {
        return urls.computeIfAbsent(holder(rank), child -> child.awaitLine("listening on")) + path;
    }

    void start(int rank) {
        start(rank, directory(rank));
    }

    void start(int rank, Path directory) {
        ProcessBuilder builder =
                command("serve", "--rank", Integer.toString(rank), "--dir", directory.toString(), "--http", "0");
        builder.command().addAll(0, prefixes.apply(rank));
        builder.environment().putAll(environment);
        started.add(Child.start("rank " + rank, builder));
        running.put(rank, started.getLast());
    }

    void stop(int... ranks) {
        IntStream.of(ranks).forEach(rank -> running.get(rank).signal("TERM"));
        IntStream.of(ranks).forEach(rank -> running.remove(rank).awaitSuccess());
    }

    void kill(int rank) {
        running.remove(rank).kill();
    }

    void wipe(int rank) {
        Child.run(List.of("rm", "-r", directory(rank).toString()));
    }

    /** Returns a command with the service's settings, on a host that has no holder. */
    ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = Installation.command(arguments);
        builder.environment()
                .putAll(Map.of(
                        "PGAS_CLUSTER", CLUSTER,
                        "PGAS_SIZE", Integer.toString(FOUNDERS),
                        "PGAS_SEEDS", String.join(",", seeds),
                        "PGAS_DIR", scratch.path().resolve("clients").toString()));
        return builder;
    }

    String output(String... arguments) {
        return String.join("\n", Installation.outputOf(command(arguments)));
    }

    Child run(String... arguments) {
        started.add(Child.start("pgas " + arguments[0], command(arguments)));
        return started.getLast();
    }

    Pgas client(Duration timeout) {
        return join(PgasConfig.builder()
                .directory(scratch.path().resolve("clients"))
                .seeds(seeds)
                .timeout(timeout));
    }

    Pgas client() {
        return client(Await.PATIENCE);
    }

    /** Returns a client that knows only the name and the directory. */
    Pgas clientBeside(int rank) {
        return join(PgasConfig.builder().directory(directory(rank)));
    }

    /** Forgets the service, because another is to take its place. */
    void forgetService() {
        observer = null;
    }

    Survey await(Predicate<Survey> condition, String expectation) {
        observer = observer == null ? client() : observer;
        Survey[] last = new Survey[1];
        Await.until(
                () -> {
                    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                    last[0] = Surveys.take(observer);
                    return condition.test(last[0]);
                },
                () -> expectation + ": " + last[0].problems() + "\n" + last[0] + "\n" + transcripts());
        return last[0];
    }

    /** Waits until the running holders, and no others, have all their copies in sync. */
    Survey awaitReady() {
        return await(
                survey -> Surveys.isSettled(survey) && survey.ranks().equals(List.copyOf(running.keySet())),
                "the service is ready");
    }

    /** Returns what any holder has ever written to standard error. */
    String errors() {
        return started.stream().map(Child::errors).collect(Collectors.joining());
    }

    @Override
    public void close() {
        try (scratch) {
            clients.forEach(client -> ((RunningRank) client).halt());
            started.forEach(Child::close);
        }
    }

    private Pgas join(PgasConfig.Builder config) {
        clients.add(Pgas.join(config.client().cluster(CLUSTER).build()));
        return clients.getLast();
    }

    private String transcripts() {
        return started.stream().map(Child::transcript).collect(Collectors.joining());
    }
}

package io.pgas.stress.spring;

import io.pgas.Pgas;
import io.pgas.stress.spring.Findings.Promise;
import io.pgas.testing.Await;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three holders and two instances of the application under traffic, each as on a host of its own, and what operators do to them. */
final class Deployment implements AutoCloseable {
    private static final int HOLDERS = 3;

    /** How many rounds of requests follow each step. */
    private static final int ROUNDS = 4;

    private final Findings findings = new Findings();
    private final Ranks ranks = new Ranks(HOLDERS, Layout.AUTO);
    private final List<Scratch> hosts =
            Stream.generate(ranks::newHeapDirectory).limit(HOLDERS).toList();
    private final String seeds =
            Stream.generate(() -> "127.0.0.1:" + Ports.free()).limit(HOLDERS).collect(Collectors.joining(","));
    private final Path journal = ranks.newHeapDirectory().path().resolve("journal");
    private final List<String> arguments = new ArrayList<>(List.of("--shop.journal=" + journal));
    private final List<Instance> everStarted = new ArrayList<>();
    private final List<Instance> serving = new ArrayList<>();
    private Traffic traffic;
    private int lastRequests;

    /** A holder that hands its shards over on SIGTERM. */
    static final class Holder {
        public static void main(String[] arguments) throws InterruptedException {
            Runtime.getRuntime().addShutdownHook(Thread.ofPlatform().unstarted(Pgas.join()::close));
            Thread.currentThread().join();
        }
    }

    /** Starts the first version and the second, with these arguments. */
    void start(int copies, String... moreArguments) {
        arguments.addAll(List.of(moreArguments));
        ranks.env("PGAS_MODE", "service").env("PGAS_SEEDS", seeds).env("PGAS_COPIES", Integer.toString(copies));
        for (int rank = 0; rank < HOLDERS; rank++) {
            startHolder(rank);
        }
        serving.addAll(List.of(launch(1), launch(2)));
        for (Instance instance : serving) {
            instance.awaitReady();
            instance.owesEventsFrom(1);
        }
        traffic = new Traffic(List.copyOf(serving), findings);
        traffic.awaitRounds(ROUNDS);
    }

    void startHolder(int rank) {
        ranks.program(Holder.class)
                .env("PGAS_DIR", hosts.get(rank).path().toString())
                .start(rank);
    }

    void killHolder(int rank) {
        ranks.rank(rank).kill();
        traffic.awaitRounds(ROUNDS);
    }

    void stopHolder(int rank) {
        ranks.rank(rank).signal("TERM");
        ranks.rank(rank).awaitExit();
        traffic.awaitRounds(ROUNDS);
    }

    /** Waits for the health indicator to say whether every holder is up and every copy in sync. */
    void awaitReadiness(boolean ready) {
        String detail = "\"ready\":" + ready;
        Await.until(() -> health().contains(detail), this::health);
    }

    /** Asks without a session, since reading one needs the holders. */
    String health() {
        try (Browser probe = new Browser("a probe", new Findings())) {
            return probe.get(serving.getFirst(), "/actuator/health/pgas");
        }
    }

    String get(String path) {
        return traffic.browser().get(serving.getFirst(), path);
    }

    /** Starts an instance, gives it the oldest one's place in the load balancer, and stops that. */
    void replaceOldestWith(int version) {
        Instance fresh = launch(version);
        fresh.awaitReady();
        // One more event may have been published, with its answer still on the way.
        fresh.owesEventsFrom(traffic.lastEvent() + 2);
        Instance old = serving.removeFirst();
        serving.add(fresh);
        traffic.routeTo(List.copyOf(serving));
        stop(old, traffic.lastEvent(), true);
        traffic.awaitRounds(ROUNDS);
    }

    void awaitJobOnEveryInstance() {
        for (Instance instance : serving) {
            String start = "start " + instance.process.pid() + " ";
            Await.until(
                    () -> journal().stream().anyMatch(line -> line.startsWith(start)),
                    () -> instance + " runs the job");
        }
    }

    /** Stops the traffic and the instances, and returns what has gone wrong since the start. */
    Map<Promise, String> finish() {
        traffic.close();
        serving.forEach(instance -> stop(instance, traffic.lastEvent(), false));
        List<String> runs = journal();
        long token = 0;
        for (int line = 0; line + 1 < runs.size(); line += 2) {
            String start = runs.get(line);
            findings.expect(
                    Promise.THE_JOB_RUNS_ALONE, start.replace("start", "end"), runs.get(line + 1), "after " + start);
            long next = Long.parseLong(start.substring(start.lastIndexOf(' ') + 1));
            findings.expect(Promise.THE_JOB_RUNS_ALONE, true, next > token, "the token rises at " + start);
            token = next;
        }
        IO.println("spring: " + traffic.lastEvent() + " events, " + runs.size() / 2 + " runs of the job, "
                + everStarted.size() + " instances");
        return findings.breaches();
    }

    private Instance launch(int version) {
        // Kubernetes sets the last two for a Service that is called pgas.
        Map<String, String> variables = Map.of(
                "PGAS_CLUSTER",
                ranks.cluster(),
                "PGAS_SEEDS",
                seeds,
                "PGAS_DIR",
                ranks.newHeapDirectory().path().toString(),
                "PGAS_PORT",
                "udp://127.0.0.1:7000",
                "PGAS_SERVICE_HOST",
                "127.0.0.1");
        everStarted.add(new Instance(version, variables, arguments));
        return everStarted.getLast();
    }

    /** With {@code midRequest}, the shutdown begins under a request, whose change to the session must reach the other instance. */
    private void stop(Instance instance, long lastEvent, boolean midRequest) {
        if (findings.breaches().isEmpty()) {
            Await.until(
                    () -> instance.heard().stream().anyMatch(event -> event >= lastEvent),
                    () -> instance + " hears event " + lastEvent);
        }
        Browser browser = traffic.browser();
        CompletableFuture<Void> request = CompletableFuture.completedFuture(null);
        if (midRequest) {
            request = Threads.start(() -> browser.post(instance, "/last/last"));
            instance.process.awaitLine("waiting for the shutdown");
        }
        instance.process.signal("TERM");
        Threads.finish(request);
        instance.process.awaitExit();
        if (midRequest) {
            lastRequests += 2;
            String cart = browser.post(serving.getFirst(), "/carts/last/0");
            findings.expect(Promise.NO_SESSION_IS_LOST, browser.user() + " " + lastRequests, cart, "the last request");
        }
        instance.check(lastEvent, findings);
    }

    private List<String> journal() {
        try {
            return Files.exists(journal) ? Files.readAllLines(journal) : List.of();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        everStarted.forEach(instance -> instance.process.close());
        if (traffic != null) {
            traffic.close();
        }
        ranks.close();
    }
}

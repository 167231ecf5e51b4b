package io.pgas.benchmarks;

import static io.pgas.benchmarks.OurDeployments.HOLDERS;

import io.pgas.benchmarks.contest.Child;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Deployment.Need;
import io.pgas.benchmarks.contest.Hosts;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.workers.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The baselines, and the peers that Java calls. All listen on loopback or in the run's own namespaces. */
final class RivalDeployments {
    private static final List<String> CHRONICLE_OPTIONS = Stream.concat(
                    Stream.of(
                                    "java.lang",
                                    "java.lang.reflect",
                                    "java.io",
                                    "java.util",
                                    "sun.nio.ch",
                                    "jdk.internal.ref")
                            .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED"),
                    Stream.of(
                            "--add-opens=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED",
                            "-Dchronicle.analytics.disable=true",
                            "-Dchronicle.announcer.disable=true",
                            "-Ddisable.resource.warning=true",
                            "-Ddisable.single.threaded.check=true",
                            "-Djvm.resource.tracing=false"))
            .toList();

    /** With a common pool of one thread, as on two cores, every asynchronous call would start a thread. */
    private static final List<String> HAZELCAST_OPTIONS = List.of(
            "-Djava.util.concurrent.ForkJoinPool.common.parallelism="
                    + Math.max(2, Runtime.getRuntime().availableProcessors() - 1),
            "-Dhazelcast.phone.home.enabled=false",
            "--add-modules=java.se",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

    private static final List<Need> REDIS = List.of(new Need("redis-server", "redis-server"));
    private static final String REDIS_READY = "Ready to accept connections";

    private static final int LOOPBACK_PAYLOAD = 65_504;
    private static final int ETHERNET_PAYLOAD = 1472;

    private RivalDeployments() {}

    /** Returns one JVM that uses nothing but the JDK. */
    static Deployment plainJava(Role role) {
        return new Deployment("jdk", List.of(), group -> start(group, Hosts.LOOPBACK, role, 1, List.of(), List.of()));
    }

    static Deployment rawUdp() {
        return new Deployment(
                "jdk", List.of(), group -> start(group, group.hosts(), Role.RAW_UDP, 2, FreePorts.udp(2), List.of()));
    }

    /** Returns bare Aeron with the longest datagrams that its terms and the link allow. */
    static Deployment bareAeron(int termLength) {
        return new Deployment("aeron", List.of(), group -> {
            int mtu = Math.min(termLength / 8, group.hosts().isLoopback() ? LOOPBACK_PAYLOAD : ETHERNET_PAYLOAD);
            List<Integer> settings = FreePorts.udp(2);
            settings.addAll(List.of(mtu, termLength));
            start(group, group.hosts(), Role.BARE_AERON, 2, settings, List.of());
        });
    }

    static Deployment chronicleMap(int keys) {
        return new Deployment(
                "chronicle",
                List.of(),
                group -> start(group, Hosts.LOOPBACK, Role.CHRONICLE_MAP, 2, List.of(keys), CHRONICLE_OPTIONS));
    }

    static Deployment hazelcast(int keys) {
        return new Deployment("hazelcast", List.of(), group -> startHazelcast(group, group.hosts(), keys, 1));
    }

    /** Returns a client and three members, which keep one synchronous backup. */
    static Deployment hazelcastWithBackup(int keys) {
        return new Deployment(
                "hazelcast",
                List.of(),
                group -> startHazelcast(group, group.switchedHosts(1 + HOLDERS), keys, HOLDERS));
    }

    /** Returns a server that saves nothing, and a client whose last settings are the server's port and no replicas to wait for. */
    static Deployment redis(Role role, Integer... settings) {
        return new Deployment("redis", REDIS, group -> {
            int port = FreePorts.tcp(1).getFirst();
            // The queue's row is about one host.
            Hosts hosts = role == Role.REDIS_QUEUE ? Hosts.LOOPBACK : group.hosts();
            startRedis(group, hosts, 1, port).await(REDIS_READY, ProcessGroup.PATIENCE);
            start(
                    group,
                    hosts,
                    role,
                    1,
                    Stream.concat(Stream.of(settings), Stream.of(port, 0)).toList(),
                    List.of());
        });
    }

    /** Returns a server with two replicas, and a client whose writes wait for one of them. */
    static Deployment redisWithReplicas(Role role, int keys) {
        return new Deployment("redis", REDIS, group -> {
            Hosts hosts = group.switchedHosts(1 + HOLDERS);
            List<Integer> ports = FreePorts.tcp(HOLDERS);
            int primary = ports.getFirst();
            startRedis(group, hosts, 1, primary, "--repl-diskless-sync-delay", "0")
                    .await(REDIS_READY, ProcessGroup.PATIENCE);
            for (int host = 2; host <= HOLDERS; host++) {
                startRedis(
                                group,
                                hosts,
                                host,
                                ports.get(host - 1),
                                "--replicaof",
                                hosts.address(1),
                                Integer.toString(primary))
                        .await("Finished with success", ProcessGroup.PATIENCE);
            }
            start(group, hosts, role, 1, List.of(keys, primary, 1), List.of());
        });
    }

    private static void startHazelcast(ProcessGroup group, Hosts hosts, int keys, int members)
            throws IOException, InterruptedException {
        List<Integer> settings = FreePorts.tcp(members);
        settings.addFirst(keys);
        start(group, hosts, Role.HAZELCAST_MAP, 1 + members, settings, HAZELCAST_OPTIONS);
        group.stopBetweenTurns();
    }

    private static Child startRedis(ProcessGroup group, Hosts hosts, int host, int port, String... options)
            throws IOException {
        List<String> server = new ArrayList<>(List.of("redis-server", "--save", "", "--appendonly", "no"));
        server.addAll(List.of("--bind", hosts.address(host), "--port", Integer.toString(port)));
        server.addAll(List.of("--protected-mode", hosts.isLoopback() ? "yes" : "no", "--dbfilename", port + ".rdb"));
        server.addAll(List.of(options));
        return group.addServer(hosts.on(host, group, server));
    }

    private static void start(
            ProcessGroup group, Hosts hosts, Role role, int workers, List<Integer> settings, List<String> options)
            throws IOException, InterruptedException {
        Jvms.startWorkers(group, hosts, role, workers, settings, options, _ -> Map.of());
    }
}

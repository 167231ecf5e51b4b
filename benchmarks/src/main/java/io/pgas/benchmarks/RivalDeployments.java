package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Deployment.Need;
import io.pgas.benchmarks.contest.Hosts;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.workers.Role;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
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

    private static final int LOOPBACK_PAYLOAD = 65_504;
    private static final int ETHERNET_PAYLOAD = 1472;

    private RivalDeployments() {}

    /** Returns one JVM that uses nothing but the JDK. */
    static Deployment plainJava(Role role) {
        return new Deployment("jdk", List.of(), group -> start(group, Hosts.LOOPBACK, role, 1, List.of(), List.of()));
    }

    static Deployment rawUdp() {
        return new Deployment(
                "jdk", List.of(), group -> start(group, group.hosts(), Role.RAW_UDP, 2, freeUdpPorts(), List.of()));
    }

    /** Returns bare Aeron with the longest datagrams that its terms and the link allow. */
    static Deployment bareAeron(int termLength) {
        return new Deployment("aeron", List.of(), group -> {
            int mtu = Math.min(termLength / 8, group.hosts().isLoopback() ? LOOPBACK_PAYLOAD : ETHERNET_PAYLOAD);
            List<Integer> settings = new ArrayList<>(freeUdpPorts());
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
        return new Deployment("hazelcast", List.of(), group -> {
            start(group, group.hosts(), Role.HAZELCAST_MAP, 2, List.of(keys, freeTcpPort()), HAZELCAST_OPTIONS);
            group.stopBetweenTurns();
        });
    }

    /** Returns a server that saves nothing, and a client whose last setting is the server's port. */
    static Deployment redis(Role role, Integer... settings) {
        return new Deployment("redis", List.of(new Need("redis-server", "redis-server")), group -> {
            int port = freeTcpPort();
            // The queue's row is about one host.
            Hosts hosts = role == Role.REDIS_QUEUE ? Hosts.LOOPBACK : group.hosts();
            List<String> server = List.of(
                    "redis-server",
                    "--bind",
                    hosts.address(1),
                    "--port",
                    Integer.toString(port),
                    "--protected-mode",
                    hosts.isLoopback() ? "yes" : "no",
                    "--save",
                    "",
                    "--appendonly",
                    "no");
            group.addServer(hosts.on(1, group, server)).await("Ready to accept connections", ProcessGroup.PATIENCE);
            start(
                    group,
                    hosts,
                    role,
                    1,
                    Stream.concat(Stream.of(settings), Stream.of(port)).toList(),
                    List.of());
        });
    }

    private static void start(
            ProcessGroup group, Hosts hosts, Role role, int workers, List<Integer> settings, List<String> options)
            throws IOException, InterruptedException {
        Jvms.startWorkers(group, hosts, role, workers, settings, options, _ -> Map.of());
    }

    private static int freeTcpPort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static List<Integer> freeUdpPorts() throws IOException {
        try (DatagramSocket first = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                DatagramSocket second = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            return List.of(first.getLocalPort(), second.getLocalPort());
        }
    }
}

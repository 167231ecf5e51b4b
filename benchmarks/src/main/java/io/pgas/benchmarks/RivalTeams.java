package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Squad;
import io.pgas.benchmarks.contest.Team;
import io.pgas.benchmarks.contest.Team.Need;
import io.pgas.benchmarks.players.Role;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The baselines, and the peers that Java calls. All listen on loopback only. */
final class RivalTeams {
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

    private RivalTeams() {}

    /** Returns one JVM that uses nothing but the JDK. */
    static Team plainJava(Role role) {
        return new Team("jdk", List.of(), squad -> start(squad, role, 1, List.of(), List.of()));
    }

    static Team rawUdp() {
        return new Team("jdk", List.of(), squad -> start(squad, Role.RAW_UDP, 2, freeUdpPorts(), List.of()));
    }

    static Team bareAeron(int mtu, int termLength) {
        return new Team(mtu == OurTeams.NETWORK_MTU ? "aeron-" + mtu : "aeron", List.of(), squad -> {
            List<Integer> settings = new ArrayList<>(freeUdpPorts());
            settings.addAll(List.of(mtu, termLength));
            start(squad, Role.BARE_AERON, 2, settings, List.of());
        });
    }

    static Team chronicleMap(int keys) {
        return new Team(
                "chronicle", List.of(), squad -> start(squad, Role.CHRONICLE_MAP, 2, List.of(keys), CHRONICLE_OPTIONS));
    }

    static Team hazelcast(int keys) {
        return new Team("hazelcast", List.of(), squad -> {
            start(squad, Role.HAZELCAST_MAP, 2, List.of(keys, freeTcpPort()), HAZELCAST_OPTIONS);
            squad.stopBetweenTurns();
        });
    }

    /** Returns a server that saves nothing, and a client whose last setting is the server's port. */
    static Team redis(Role role, Integer... settings) {
        return new Team("redis", List.of(new Need("redis-server", "redis-server")), squad -> {
            int port = freeTcpPort();
            squad.addServer(List.of(
                            "redis-server",
                            "--bind",
                            "127.0.0.1",
                            "--port",
                            Integer.toString(port),
                            "--save",
                            "",
                            "--appendonly",
                            "no"))
                    .await("Ready to accept connections", Squad.PATIENCE);
            start(
                    squad,
                    role,
                    1,
                    Stream.concat(Stream.of(settings), Stream.of(port)).toList(),
                    List.of());
        });
    }

    private static void start(Squad squad, Role role, int players, List<Integer> settings, List<String> options)
            throws IOException, InterruptedException {
        Jvms.startPlayers(squad, role, players, settings, options, _ -> Map.of());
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

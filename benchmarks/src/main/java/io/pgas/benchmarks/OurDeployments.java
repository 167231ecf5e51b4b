package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.FreshWork.Job;
import io.pgas.benchmarks.contest.Hosts;
import io.pgas.benchmarks.contest.NetworkPath;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.workers.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** pgas, with its default settings but for the route and a timeout that outlasts the rivals' turns. */
final class OurDeployments {
    /** How ranks reach each other. */
    enum Link {
        MAPPED,
        /** Between the two hosts, with the first half of the ranks on one. */
        AERON,
        AERON_WITH_SECRET,
        AERON_THROUGH_BOTTLENECK
    }

    /** How many servers a replicated store has, ours or a rival's. */
    static final int HOLDERS = 3;

    /** The command builds the library if its sources have changed. */
    private static final Duration BUILDING = Duration.ofMinutes(5);

    private final List<String> jvmOptions;

    OurDeployments(List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
    }

    /** Returns the ranks of a job. */
    Deployment job(Role role, int ranks, Link link, Integer... settings) {
        return new Deployment("pgas", List.of(), group -> {
            Map<String, String> shared = environment(group, ranks, link);
            Hosts hosts = hosts(group, link);
            Jvms.startWorkers(
                    group,
                    hosts,
                    role,
                    ranks,
                    List.of(settings),
                    jvmOptions,
                    rank -> with(bound(shared, hosts, hosts.of(rank, ranks)), "PGAS_RANK", rank));
        });
    }

    /** Returns a client and a service of one rank. */
    Deployment clientAndService(Role role, Link link, Integer... settings) {
        return new Deployment("pgas", List.of(), group -> {
            Map<String, String> shared = with(environment(group, 1, link), "PGAS_MODE", "service");
            Hosts hosts = hosts(group, link);
            Jvms.startWorkers(
                    group,
                    hosts,
                    role,
                    2,
                    List.of(settings),
                    jvmOptions,
                    index -> with(bound(shared, hosts, index), "PGAS_RANK", index == 0 ? "client" : "0"));
        });
    }

    /** Returns a client and a service of three holders, each on a host of its own; but a mapped client is on the first holder's. */
    Deployment clientAndHolders(Link link, int keys) {
        return new Deployment("pgas", List.of(), group -> {
            Hosts hosts = group.switchedHosts(1 + HOLDERS);
            List<Integer> ports = FreePorts.udp(HOLDERS);
            String seeds = IntStream.range(0, HOLDERS)
                    .mapToObj(rank -> hosts.address(1 + rank) + ":" + ports.get(rank))
                    .collect(Collectors.joining(","));
            Map<String, String> shared = new HashMap<>(environment(group, HOLDERS, link));
            shared.putAll(Map.of("PGAS_MODE", "service", "PGAS_COPIES", "3", "PGAS_SEEDS", seeds));
            shared.remove("PGAS_TRANSPORT");
            IntUnaryOperator placement = index -> index == 0 && link == Link.MAPPED ? 1 : index;
            Jvms.startWorkers(
                    group,
                    hosts,
                    placement,
                    Role.PGAS_REPLICATED_MAP,
                    1 + HOLDERS,
                    List.of(keys),
                    jvmOptions,
                    index -> {
                        int host = placement.applyAsInt(index);
                        Map<String, String> own = new HashMap<>(bound(shared, hosts, host));
                        own.put(
                                "PGAS_DIR",
                                group.directory().resolve("host-" + host).toString());
                        own.put("PGAS_RANK", index == 0 ? "client" : Integer.toString(index - 1));
                        if (index > 0) {
                            // A holder listens on its seed.
                            own.remove("PGAS_BIND");
                        }
                        return own;
                    });
        });
    }

    /** Returns a deployment without processes, for jobs that {@link #launched} starts. */
    static Deployment launcher() {
        return new Deployment(
                "pgas",
                List.of(),
                group -> group.run(List.of(Checkout.COMMAND.toString(), "--version"), Map.of(), BUILDING));
    }

    /** Returns a job as a user starts it. */
    static Job launched(int ranks, String... program) {
        List<String> command =
                new ArrayList<>(List.of(Checkout.COMMAND.toString(), "run", "-n", Integer.toString(ranks)));
        command.addAll(List.of(program));
        return group -> group.run(command, Map.of("PGAS_DIR", group.directory().toString()), ProcessGroup.PATIENCE);
    }

    static Map<String, String> environment(ProcessGroup group, int ranks, Link link) throws IOException {
        Map<String, String> environment = Map.of(
                "PGAS_CLUSTER",
                "benchmark",
                "PGAS_DIR",
                group.directory().toString(),
                "PGAS_SIZE",
                Integer.toString(ranks),
                "PGAS_TIMEOUT",
                "1h",
                "PGAS_TRANSPORT",
                link == Link.MAPPED ? "shm" : "aeron");
        return link == Link.AERON_WITH_SECRET ? with(environment, "PGAS_SECRET_FILE", writeSecret(group)) : environment;
    }

    private static Hosts hosts(ProcessGroup group, Link link) throws IOException, InterruptedException {
        return switch (link) {
            case MAPPED -> Hosts.LOOPBACK;
            case AERON, AERON_WITH_SECRET -> group.hosts();
            case AERON_THROUGH_BOTTLENECK -> group.hosts(NetworkPath.BOTTLENECK);
        };
    }

    private static Map<String, String> bound(Map<String, String> environment, Hosts hosts, int host) {
        if (hosts.isLoopback()) {
            return environment;
        }
        boolean insecure = !environment.containsKey("PGAS_SECRET_FILE");
        return with(with(environment, "PGAS_BIND", hosts.address(host)), "PGAS_ALLOW_INSECURE", insecure);
    }

    private static Path writeSecret(ProcessGroup group) throws IOException {
        Path file = Files.createFile(
                group.directory().resolve("secret"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        return Files.writeString(file, UUID.randomUUID().toString());
    }

    private static Map<String, String> with(Map<String, String> environment, String name, Object value) {
        Map<String, String> extended = new HashMap<>(environment);
        extended.put(name, value.toString());
        return extended;
    }
}

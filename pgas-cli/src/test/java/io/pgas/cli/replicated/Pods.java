package io.pgas.cli.replicated;

import io.pgas.cli.Http;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Network;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.yaml.snakeyaml.Yaml;

/** Does what Kubernetes would with the manifests in deploy/: each pod gets a network namespace, a name, its variables and volumes. */
final class Pods implements AutoCloseable {
    private static final String NAMESPACE = "retail";

    private final Scratch scratch = Scratch.inSharedMemory();
    private final Network network;
    private final List<Child> started = new ArrayList<>();
    private final Path names = scratch.path().resolve("hosts");
    private final Path secret = scratch.path().resolve("secret/secret");
    private final List<String> records = new ArrayList<>();

    Pods(int count) throws IOException {
        network = Network.of(count);
        Files.createDirectory(secret.getParent());
        Installation.outputOf("keygen", secret.toString());
    }

    Network network() {
        return network;
    }

    /** Makes the pod of a workload that has this index, on the next free host. */
    Pod add(String file, String kind, int index) throws IOException {
        Object workload = StreamSupport.stream(
                        new Yaml()
                                .loadAll(Files.readString(Path.of("..", "deploy", file)))
                                .spliterator(),
                        false)
                .filter(document -> at(document, "kind").equals(kind))
                .findFirst()
                .orElseThrow();
        Pod pod = new Pod(workload, index, records.size());
        Object subdomain = kind.equals("Job")
                ? at(workload, "spec", "template", "spec", "subdomain")
                : at(workload, "spec", "serviceName");
        records.add(network.address(records.size()) + " " + pod.name + "." + subdomain + "." + NAMESPACE
                + ".svc.cluster.local");
        Files.write(names, records);
        return pod;
    }

    @Override
    public void close() {
        try (scratch;
                network) {
            started.forEach(Child::close);
        }
    }

    private static Object at(Object node, String... path) {
        for (String key : path) {
            node = node == null ? null : ((Map<?, ?>) node).get(key);
        }
        return node;
    }

    final class Pod {
        private final String name;
        private final int host;
        private final Object container;
        private final Map<String, String> environment = new HashMap<>();

        private Pod(Object workload, int index, int host) throws IOException {
            this.name = at(workload, "metadata", "name") + "-" + index;
            this.host = host;
            this.container = ((List<?>) at(workload, "spec", "template", "spec", "containers")).getFirst();
            Map<String, String> fields = Map.of(
                    "metadata.namespace", NAMESPACE,
                    "status.podIP", network.address(host),
                    "metadata.annotations['batch.kubernetes.io/job-completion-index']", Integer.toString(index));
            environment.putAll(
                    Map.of("HOSTNAME", name, "KUBERNETES_SERVICE_HOST", "kubernetes", "PGAS_DIR", "/dev/shm"));
            for (Object variable : (List<?>) at(container, "env")) {
                String value = at(variable, "value") instanceof String text
                        ? text
                        : Objects.requireNonNull(fields.get(at(variable, "valueFrom", "fieldRef", "fieldPath")));
                for (Map.Entry<String, String> earlier : environment.entrySet()) {
                    value = value.replace("$(" + earlier.getKey() + ")", earlier.getValue());
                }
                environment.put((String) at(variable, "name"), value);
            }
            Map<String, Path> mounts = new HashMap<>();
            for (Object mount : (List<?>) at(container, "volumeMounts")) {
                mounts.put(
                        (String) at(mount, "mountPath"),
                        at(mount, "name").equals("secret")
                                ? secret.getParent()
                                : Files.createDirectory(scratch.path().resolve(name + "-" + at(mount, "name"))));
            }
            environment.compute("PGAS_DIR", (_, path) -> mounts.get(path).toString());
            environment.compute(
                    "PGAS_SECRET_FILE",
                    (_, path) -> mounts.get(Path.of(path).getParent().toString())
                            .resolve(Path.of(path).getFileName())
                            .toString());
        }

        Child start() {
            return run(environment, words(at(container, "command")));
        }

        /** Waits until a probe's request to the pod's address is answered with that status. */
        void awaitProbe(String probe, int status) {
            Object port = ((List<?>) at(container, "ports"))
                    .stream()
                            .filter(each -> at(each, "name").equals(at(container, probe, "httpGet", "port")))
                            .map(each -> at(each, "containerPort"))
                            .findFirst()
                            .orElseThrow();
            String url = "http://" + network.address(host) + ":" + port + at(container, probe, "httpGet", "path");
            run(
                            Map.of(),
                            List.of(
                                    "pgas",
                                    "exec",
                                    "-cp",
                                    Installation.TEST_CLASSES,
                                    Http.class.getName(),
                                    url,
                                    Integer.toString(status)))
                    .awaitSuccess();
        }

        /** Runs a client that is told only where the holder's files are, and how to look names up. */
        Child startBeside(Class<?> main) {
            return run(
                    Map.of(
                            "PGAS_RANK",
                            "client",
                            "PGAS_CLUSTER",
                            environment.get("PGAS_CLUSTER"),
                            "PGAS_DIR",
                            environment.get("PGAS_DIR"),
                            "PGAS_TIMEOUT",
                            "6s"),
                    List.of("pgas", "exec", "-cp", Installation.TEST_CLASSES, main.getName()));
        }

        private Child run(Map<String, String> variables, List<String> command) {
            ProcessBuilder builder = Installation.commandUnder(
                    network.on(host), command.stream().skip(1).toArray(String[]::new));
            String quick = builder.environment().get("JAVA_OPTS");
            builder.environment().putAll(variables);
            builder.environment()
                    .put(
                            "JAVA_OPTS",
                            variables.getOrDefault("JAVA_OPTS", "") + " " + quick + " -Djdk.net.hosts.file=" + names);
            started.add(Child.start(name + " " + command, builder));
            return started.getLast();
        }

        private static List<String> words(Object list) {
            return ((List<?>) list).stream().map(String::valueOf).toList();
        }
    }
}

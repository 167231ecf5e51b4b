package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.secure.Secret;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Network;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three holders and three clients that share a secret, each in a network namespace and a directory of its own. */
final class Hosts implements AutoCloseable {
    static final int HOLDERS = 3;
    static final int COUNT = 6;

    final Network network = Network.of(COUNT);
    private final Ranks ranks = new Ranks(HOLDERS, Layout.AUTO);
    private final List<Scratch> directories =
            Stream.generate(ranks::newHeapDirectory).limit(COUNT).toList();
    private final List<Child> everyRun = new ArrayList<>();
    private final Child[] current = new Child[COUNT];

    Hosts() throws IOException {
        Path secret = Files.createTempFile(ranks.heaps().path(), "secret", "");
        ranks.env("PGAS_MODE", "service")
                .env(
                        "PGAS_SECRET_FILE",
                        Files.writeString(secret, Secret.generate()).toString())
                .env("PGAS_TIMEOUT", SoakMember.TIMEOUT.toMillis() + "ms")
                .env("PGAS_JMX", "false")
                .env("PGAS_COPIES", "1")
                .env(
                        "PGAS_SEEDS",
                        IntStream.range(0, HOLDERS)
                                .mapToObj(host -> network.address(host) + ":7000")
                                .collect(Collectors.joining(",")));
    }

    void start(int host) {
        String name = "run" + everyRun.size();
        Program program = ranks.program(SoakMember.class, name)
                .prefix(network.on(host))
                .env("PGAS_DIR", directories.get(host).path().toString())
                .jvmOptions("-Xmx64m");
        current[host] = host < HOLDERS ? program.start(host) : program.startClient(name + " on host " + host);
        everyRun.add(current[host]);
    }

    Child on(int host) {
        return current[host];
    }

    String ask(int host, String command) {
        on(host).send(command);
        return on(host).awaitLine("answer");
    }

    /** Returns the words that follow {@code prefix} in every line that any process has started with it. */
    Stream<String[]> reports(String prefix) {
        return everyRun.stream()
                .flatMap(child -> child.output().stream())
                .filter(line -> line.startsWith(prefix + " "))
                .map(line -> line.substring(prefix.length() + 1).split(" "));
    }

    long files() {
        return directories.stream().mapToLong(Hosts::countFiles).sum();
    }

    /** Fails if a process has ended other than by a signal. */
    void assertNoneBroke() {
        for (Child child : everyRun) {
            assertTrue(child.isAlive() || child.awaitExit() > 128, child::transcript);
        }
    }

    @Override
    public void close() {
        ranks.close();
        network.close();
    }

    private static long countFiles(Scratch directory) {
        return countFiles(directory.path().toFile());
    }

    /** Unlike a walk, this does not mind files that go meanwhile. */
    private static long countFiles(File entry) {
        File[] children = entry.listFiles();
        return children == null
                ? 1
                : Stream.of(children).mapToLong(Hosts::countFiles).sum();
    }
}

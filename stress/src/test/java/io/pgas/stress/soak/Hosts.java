package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.host.Leftovers;
import io.pgas.internal.secure.Secret;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Network;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The members of a service that share a secret, on hosts that are a network namespace and a directory each. Members are numbered
 * with the holders first, and a holder's number is also its rank and its host.
 */
public final class Hosts implements AutoCloseable {
    private final int holders;
    private final List<Integer> hostsOfMembers;
    private final Launcher launcher;
    private final Network network;
    private final Ranks ranks;
    private final List<Scratch> directories;
    private final List<Child> everyRun = new ArrayList<>();
    private final Child[] current;

    /** Says what a member runs. */
    @FunctionalInterface
    public interface Launcher {
        /** Takes a name that no other start of any member has. */
        Program programOf(Ranks ranks, int member, String name);
    }

    /** Starts nothing yet. A client on a holder's host maps that holder's files. */
    public Hosts(int holders, List<Integer> hostsOfClients, Duration timeout, Launcher launcher) throws IOException {
        Needs.programs("nft");
        this.holders = holders;
        this.launcher = launcher;
        hostsOfMembers = Stream.concat(IntStream.range(0, holders).boxed(), hostsOfClients.stream())
                .toList();
        current = new Child[hostsOfMembers.size()];
        int hosts = Collections.max(hostsOfMembers) + 1;
        network = Network.of(hosts);
        ranks = new Ranks(holders, Layout.AUTO);
        directories = Stream.generate(ranks::newHeapDirectory).limit(hosts).toList();
        Path secret = Files.createTempFile(ranks.heaps().path(), "secret", "");
        ranks.env("PGAS_MODE", "service")
                .env(
                        "PGAS_SECRET_FILE",
                        Files.writeString(secret, Secret.generate()).toString())
                .env("PGAS_TIMEOUT", timeout.toMillis() + "ms")
                .env("PGAS_JMX", "false")
                .env(
                        "PGAS_SEEDS",
                        IntStream.range(0, holders)
                                .mapToObj(host -> network.address(host) + ":7000")
                                .collect(Collectors.joining(",")));
    }

    public Network network() {
        return network;
    }

    public int holders() {
        return holders;
    }

    public int members() {
        return current.length;
    }

    public int hostOf(int member) {
        return hostsOfMembers.get(member);
    }

    /** Returns the directory of the service's files on a host. */
    public Path filesOn(int host) {
        return Leftovers.clusterDirectory(directories.get(host).path(), ranks.cluster());
    }

    public void startAll() {
        IntStream.range(0, members()).forEach(this::start);
    }

    public void start(int member) {
        String name = "run" + everyRun.size();
        int host = hostOf(member);
        Program program = launcher.programOf(ranks, member, name)
                .prefix(network.on(host))
                .env("PGAS_DIR", directories.get(host).path().toString());
        current[member] = member < holders ? program.start(member) : program.startClient(name + " on host " + host);
        everyRun.add(current[member]);
    }

    public Child on(int member) {
        return current[member];
    }

    public String ask(int member, String command) {
        on(member).send(command);
        return on(member).awaitLine("answer");
    }

    public String transcript() {
        return ranks.transcript();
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
    public void assertNoneBroke() {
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

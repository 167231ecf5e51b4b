package io.pgas.stress.soak.replicated;

import io.pgas.RouteKind;
import io.pgas.internal.heap.FileIdentity;
import io.pgas.stress.soak.Hosts;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** A replicated service whose clients keep calling it and record every call. Two are on holders' hosts, and one is remote. */
final class RecordedService implements AutoCloseable {
    static final int CLIENTS = 3;

    final Hosts hosts;

    private final String classPath;
    private final long origin = System.nanoTime();
    private final Scratch journals = Scratch.onDisk();
    private final Scratch records = Scratch.onDisk();

    RecordedService(int holders, String classPath) throws IOException {
        this.classPath = classPath;
        hosts = new Hosts(holders, List.of(0, 1, holders), RecordingClient.TIMEOUT, this::programOf);
    }

    /** Returns once the service is ready and answers every thread of every client. */
    void start() {
        hosts.startAll();
        awaitRecovery();
    }

    /** Waits until the service works again, stops the clients' threads, and has each client read all that is left. */
    void finish() {
        awaitRecovery();
        IO.println("soak: the longest calls of the living clients took " + askClients("stop") + " ms");
        askClients("inspect");
        hosts.assertNoneBroke();
    }

    History history() {
        long cutoff = System.nanoTime();
        return History.read(cutoff, journals.contents());
    }

    String summary() {
        List<Path> files = records.contents();
        return history() + "; " + new LockHistory(files) + "; " + new ExpiryHistory(files) + "; "
                + new TopicHistory(files);
    }

    /** Describes the first broken promise in what has been recorded so far. */
    Optional<String> findViolation() {
        List<Path> files = records.contents();
        return history()
                .findViolation()
                .or(() -> new LockHistory(files).findViolation())
                .or(() -> new ExpiryHistory(files).findViolation())
                .or(() -> new TopicHistory(files).findViolation());
    }

    @Override
    public void close() {
        try (journals;
                records) {
            hosts.close();
        }
    }

    private void awaitRecovery() {
        Readiness.await(hosts);
        askClients("progress");
    }

    private List<String> askClients(String command) {
        return IntStream.range(hosts.holders(), hosts.members())
                .mapToObj(client -> hosts.ask(client, command))
                .toList();
    }

    private Program programOf(Ranks ranks, int member, String name) {
        // Each host has a boot of its own, so that a failover has to carry the time over by the date.
        String bootId = "-D" + FileIdentity.BOOT_ID_PROPERTY + "=" + new UUID(0, hosts.hostOf(member) + 1);
        if (member < hosts.holders()) {
            return Holder.program(ranks).jvmOptions(bootId).classPath(classPath);
        }
        RouteKind route = hosts.hostOf(member) < hosts.holders() ? RouteKind.MAPPED : RouteKind.AERON;
        return ranks.program(
                        RecordingClient.class,
                        History.journalPrefix(journals.path(), route, name),
                        Long.toString(origin),
                        records.path().resolve(name).toString(),
                        Integer.toString(member - hosts.holders()))
                .jvmOptions("-Xmx64m", bootId)
                .classPath(classPath);
    }
}

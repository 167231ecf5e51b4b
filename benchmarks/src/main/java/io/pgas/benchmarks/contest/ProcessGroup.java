package io.pgas.benchmarks.contest;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One contestant's running processes, and the directory for all their files. */
public final class ProcessGroup implements AutoCloseable {
    /** How long a process may take to start, or to answer once its round is over. */
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Enough for a profiler to write its file. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** Has the kernel end a process, even a stopped one, if this one is killed before it can. */
    private static final List<String> TIED_TO_US = List.of("setpriv", "--pdeathsig", "KILL");

    private final Site site;
    private final Path directory;
    private final List<Child> workers = new ArrayList<>();
    private final List<Child> servers = new ArrayList<>();
    private boolean restless;

    ProcessGroup(Site site, Path directory) {
        this.site = site;
        this.directory = directory;
    }

    /** Returns its directory, which is in shared memory. */
    public Path directory() {
        return directory;
    }

    /** Returns the hosts of the network rows. */
    public Hosts hosts() throws IOException, InterruptedException {
        return site.hosts(null);
    }

    /** Returns the hosts of a row that needs a path of its own. */
    public Hosts hosts(NetworkPath path) throws IOException, InterruptedException {
        return site.hosts(path);
    }

    /** Makes hosts of its own, on one switch. */
    public Hosts switchedHosts(int count) throws IOException, InterruptedException {
        return site.switchedHosts(this, count);
    }

    /** Starts a process that takes commands, and exits when they end. The first is the one that is measured. */
    public Child addWorker(List<String> command, Map<String, String> environment) throws IOException {
        return add(workers, command, environment);
    }

    /** Starts a process that takes no commands. */
    public Child addServer(List<String> command) throws IOException {
        return add(servers, command, Map.of());
    }

    /** Runs a command to its end and returns its output. */
    public String run(List<String> command, Map<String, String> environment, Duration patience)
            throws IOException, InterruptedException {
        Child child = site.start(command, environment, directory);
        try {
            child.release();
            return child.finish(patience);
        } catch (IOException failure) {
            child.end(Duration.ZERO);
            throw failure;
        }
    }

    /** Waits until every worker has said that it is ready. */
    public void awaitWorkers() throws IOException, InterruptedException {
        for (Child worker : workers) {
            worker.await("worker ready", PATIENCE);
        }
    }

    /** Has the processes stopped between their turns, because they keep working when they are idle. */
    public void stopBetweenTurns() {
        restless = true;
    }

    /** Returns the workers, in the order of their starting. */
    public List<Child> workers() {
        return List.copyOf(workers);
    }

    void beginTurn() throws IOException, InterruptedException {
        signal("CONT");
    }

    void endTurn() throws IOException, InterruptedException {
        signal("STOP");
    }

    @Override
    public void close() throws IOException {
        workers.forEach(Child::release);
        workers.forEach(worker -> worker.end(restless ? Duration.ZERO : GRACE));
        servers.forEach(server -> server.end(Duration.ZERO));
        site.delete(directory);
    }

    private Child add(List<Child> group, List<String> command, Map<String, String> environment) throws IOException {
        Child child =
                site.start(Stream.concat(TIED_TO_US.stream(), command.stream()).toList(), environment, directory);
        group.add(child);
        return child;
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (restless) {
            List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -s \"$0\" \"$@\"", name));
            workers.stream().filter(Child::isAlive).forEach(worker -> command.add(Long.toString(worker.pid())));
            run(command, Map.of(), PATIENCE);
        }
    }
}

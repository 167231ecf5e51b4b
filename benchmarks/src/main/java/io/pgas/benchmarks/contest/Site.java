package io.pgas.benchmarks.contest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Owns every process and file of a run, so that closing it, from any thread, leaves nothing behind. */
public final class Site implements AutoCloseable {
    private static final String PREFIX = "pgas-benchmarks-";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,9})-\\d+");

    private final Path scratch;
    private final List<Child> children = new ArrayList<>();
    private final Map<NetworkPath, Hosts> networks = new EnumMap<>(NetworkPath.class);
    private @Nullable NetworkPath usualPath;
    private boolean closed;

    /** Makes a directory in {@code parent}, and removes those that this user's killed runs have left there. */
    public Site(Path parent) throws IOException {
        scratch = Files.createTempDirectory(
                parent, PREFIX + ProcessHandle.current().pid() + "-");
        try (DirectoryStream<Path> siblings = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path sibling : siblings) {
                Matcher name = NAME.matcher(sibling.getFileName().toString());
                if (name.matches()
                        && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()
                        && Files.getOwner(sibling, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(scratch))) {
                    delete(sibling);
                }
            }
        }
    }

    /** Returns an empty group with a directory of its own. */
    public synchronized ProcessGroup newProcessGroup() throws IOException {
        requireOpen();
        return new ProcessGroup(this, Files.createTempDirectory(scratch, ""));
    }

    /** Has the network rows run across a path, or on loopback if we may not make namespaces, and says which. */
    public String connectHosts(NetworkPath path) throws IOException, InterruptedException {
        try (ProcessGroup trial = newProcessGroup()) {
            trial.run(List.of("unshare", "--net", "true"), Map.of(), ProcessGroup.PATIENCE);
        } catch (IOException _) {
            return "Network rows run on loopback, whose packets are 64 KiB long, since making namespaces needs root.";
        }
        usualPath = path;
        return "Network rows run between two namespaces at MTU 1,500, across " + path.description + ".";
    }

    /** Returns the hosts at the ends of a path, or of the run's own. They last until this closes. */
    Hosts hosts(@Nullable NetworkPath wanted) throws IOException, InterruptedException {
        if (usualPath == null) {
            if (wanted != null) {
                throw new IOException("making a link of " + wanted.description + " needs root");
            }
            return Hosts.LOOPBACK;
        }
        NetworkPath path = wanted == null ? usualPath : wanted;
        Hosts hosts = networks.get(path);
        if (hosts == null) {
            hosts = Hosts.connect(newProcessGroup(), path);
            networks.put(path, hosts);
        }
        return hosts;
    }

    /** Returns new hosts on one switch, which last as long as their owner. */
    Hosts switchedHosts(ProcessGroup owner, int count) throws IOException, InterruptedException {
        return usualPath == null ? Hosts.loopback(count) : Hosts.switched(owner, count);
    }

    /** Starts a process that sees none of the user's settings for pgas. */
    synchronized Child start(List<String> command, Map<String, String> environment, Path directory) throws IOException {
        requireOpen();
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PGAS_"));
        builder.environment().putAll(environment);
        Child child = new Child(builder.start());
        children.removeIf(earlier -> !earlier.isAlive());
        children.add(child);
        return child;
    }

    /** Stops the caller if the run has been interrupted, since its contestants' deaths are then no results. */
    synchronized void requireOpen() {
        if (closed) {
            throw new CancellationException("the run was interrupted");
        }
    }

    synchronized void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            try (Stream<Path> entries = Files.list(path)) {
                for (Path entry : entries.toList()) {
                    delete(entry);
                }
            }
        }
        Files.deleteIfExists(path);
    }

    @Override
    public synchronized void close() {
        closed = true;
        children.forEach(child -> child.end(Duration.ZERO));
        try {
            delete(scratch);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot remove " + scratch, failure);
        }
    }
}

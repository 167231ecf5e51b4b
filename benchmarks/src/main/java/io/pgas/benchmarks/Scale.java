package io.pgas.benchmarks;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Child;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.contest.Site;
import io.pgas.benchmarks.report.Footprint;
import io.pgas.benchmarks.report.Report;
import io.pgas.benchmarks.workers.ScaleRanks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Measures what one rank holds as its cluster grows. Rank 0 has a JVM to itself, which is what is measured; the others
 * share a few, so that 128 ranks start in seconds. Rank 0 cannot tell the difference.
 */
final class Scale {
    static final String NAME = "scale";
    private static final int MOST_RANKS = 128;

    /** Each rank maps its partners' heaps for itself, and those of 127 are more than one process can address. */
    private static final int RANKS_PER_JVM = 32;

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final ProcessGroup group;
    private final Link link;
    private final int ranks;

    private Scale(ProcessGroup group, Link link, int ranks) {
        this.group = group;
        this.link = link;
        this.ranks = ranks;
    }

    /** Writes the footprints after each size, so that a failure at a large one keeps the smaller ones. */
    static List<Footprint> measure(Site site, Path out) throws IOException, InterruptedException {
        List<Footprint> footprints = new ArrayList<>();
        for (Link link : List.of(Link.MAPPED, Link.AERON)) {
            for (int ranks = 2; ranks <= MOST_RANKS; ranks *= 2) {
                try (ProcessGroup group = site.newProcessGroup()) {
                    footprints.addAll(new Scale(group, link, ranks).measureCluster());
                }
                new Report("", List.of(), footprints).write(out);
            }
        }
        return footprints;
    }

    private List<Footprint> measureCluster() throws IOException, InterruptedException {
        Child measured = start(0, 1);
        List<Child> others = new ArrayList<>();
        for (int first = 1; first < ranks; first += RANKS_PER_JVM) {
            others.add(start(first, Math.min(ranks, first + RANKS_PER_JVM)));
        }
        for (Child other : others) {
            other.await("connections", PATIENCE);
        }
        Footprint partners = footprint(measured, "a collective's partners");
        for (Child other : others) {
            other.send("");
            other.await("connections", PATIENCE);
        }
        measured.send("");
        return List.of(partners, footprint(measured, "every rank"));
    }

    private Child start(int first, int end) throws IOException {
        return group.addWorker(
                Jvms.command(group, List.of(), ScaleRanks.class, List.of(first, end)),
                OurDeployments.environment(group, ranks, link));
    }

    private Footprint footprint(Child measured, String contact) throws IOException, InterruptedException {
        long connections = Long.parseLong(measured.await("connections", PATIENCE));
        Path process = Path.of("/proc", Long.toString(measured.pid()));
        String directory = group.directory().toString();
        List<String> mapped = Files.readAllLines(process.resolve("maps")).stream()
                .filter(line -> line.contains(directory) && !line.endsWith("(deleted)"))
                .map(line -> line.substring(line.indexOf(directory)))
                .distinct()
                .toList();
        long resident = statusKib(process, "RssAnon:") + statusKib(process, "RssFile:");
        if (link == Link.AERON) {
            return new Footprint(
                    "Aeron",
                    ranks,
                    contact,
                    allocatedKib(mapped) + openFilesKib(process, "/memfd:pgas-aeron"),
                    resident,
                    connections,
                    sockets(process));
        }
        // It maps others' heaps as well as its own, so its share of the memory is the mean.
        long heaps = mapped.stream().filter(file -> file.endsWith(".heap")).count();
        long shared = allocatedKib(List.of(directory)) / ranks;
        return new Footprint("mapped", ranks, contact, shared, resident, heaps - 1, sockets(process));
    }

    /** The files are sparse, and Java cannot ask how many pages one holds. */
    private long allocatedKib(List<String> paths) throws IOException, InterruptedException {
        List<String> command =
                Stream.concat(Stream.of("du", "-skc"), paths.stream()).toList();
        String total = group.run(command, Map.of(), PATIENCE).lines().toList().getLast();
        return Long.parseLong(total.split("\t", -1)[0]);
    }

    /** Aeron's files are in no directory, and have no holes. A log is open more than once, but counts once. */
    static long openFilesKib(Path process, String prefix) throws IOException {
        Map<Object, Long> lengths = new HashMap<>();
        for (Path descriptor : descriptorsOf(process, prefix)) {
            try {
                BasicFileAttributes file = Files.readAttributes(descriptor, BasicFileAttributes.class);
                lengths.put(file.fileKey(), file.size());
            } catch (NoSuchFileException _) {
                // It was closed meanwhile.
            }
        }
        return lengths.values().stream().mapToLong(Long::longValue).sum() >> 10;
    }

    private static long statusKib(Path process, String key) throws IOException {
        return Files.readAllLines(process.resolve("status")).stream()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    private static long sockets(Path process) throws IOException {
        return descriptorsOf(process, "socket:").size();
    }

    private static List<Path> descriptorsOf(Path process, String prefix) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    if (Files.readSymbolicLink(descriptor).toString().startsWith(prefix)) {
                        found.add(descriptor);
                    }
                } catch (NoSuchFileException _) {
                    // It was closed meanwhile.
                }
            }
        }
        return found;
    }
}

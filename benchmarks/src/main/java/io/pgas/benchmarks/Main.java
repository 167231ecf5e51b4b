package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Contest;
import io.pgas.benchmarks.contest.Contest.Pace;
import io.pgas.benchmarks.contest.NetworkPath;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.Site;
import io.pgas.benchmarks.report.Report;
import io.pgas.benchmarks.report.RowResult;
import io.pgas.benchmarks.report.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command behind {@code benchmarks/run}. */
@Command(
        name = "benchmarks/run",
        sortOptions = false,
        usageHelpWidth = 110,
        description = {
            "Measures pgas beside its peers. The exit status is 1 if a target is missed or a contestant fails."
        })
public final class Main implements Callable<Integer> {
    private static final int INTERRUPTED = 130;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Parameters(paramLabel = "NAME", description = "The rows to run. The default is all but scale and map-10m-*.")
    List<String> names = new ArrayList<>();

    @Option(names = "--only", split = ",", paramLabel = "CONTESTANT", description = "Leaves out all other contestants.")
    List<String> only = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Rounds for each contestant; ${DEFAULT-VALUE}.")
    int rounds = 5;

    @Option(names = "--millis", paramLabel = "MS", description = "The length of a round; ${DEFAULT-VALUE}.")
    int millis = 250;

    @Option(names = "--warm", paramLabel = "SECONDS", description = "The longest warm-up; ${DEFAULT-VALUE}.")
    int warmingSeconds = 30;

    @Option(
            names = "--path",
            paramLabel = "PATH",
            description = "What lies between the network rows' hosts: ${COMPLETION-CANDIDATES}; ${DEFAULT-VALUE}.")
    NetworkPath path = NetworkPath.DIRECT;

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for pgas's JVMs, such as a profiler's.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--out", paramLabel = "DIRECTORY", description = "Where the results go; benchmarks/target/results.")
    Path out = Checkout.TARGET.resolve("results");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this.")
    boolean help;

    /** Runs the command and exits. */
    public static void main(String[] arguments) {
        System.exit(command().execute(arguments));
    }

    static CommandLine command() {
        CommandLine command = new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true);
        List<Row> rows = rows(List.of());
        List<String> footer = new ArrayList<>(List.of("", "Rows:"));
        rows.forEach(row -> footer.add("  %-22s %s".formatted(row.name(), row.title())));
        footer.add("  %-22s %s".formatted(Scale.NAME, "memory and connections of a rank, from 2 to 128 ranks"));
        footer.addAll(List.of("", "Contestants: " + String.join(", ", contestants(rows))));
        command.getCommandSpec().usageMessage().footer(footer.toArray(String[]::new));
        return command;
    }

    static List<Row> rows(List<String> jvmOptions) {
        OurDeployments ours = new OurDeployments(jvmOptions);
        return Stream.of(
                        new SameHostRows(ours).all(),
                        MapRows.all(ours),
                        CacheRows.all(ours),
                        new NetworkRows(ours).all(),
                        new ReplicatedRows(ours).all(),
                        LockRows.all(ours),
                        BottleneckRows.all(ours),
                        new CollectiveRows(ours).all(),
                        new ComputeRows(ours).all())
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Row> rows = rows(jvmOptions);
        requireKnown(
                "row",
                names,
                Stream.concat(rows.stream().map(Row::name), Stream.of(Scale.NAME))
                        .toList());
        requireKnown("contestant", only, contestants(rows));
        require(rounds >= 1 && millis >= 1, "--rounds and --millis must be at least 1");
        require(warmingSeconds >= 0, "--warm cannot be negative");
        Files.createDirectories(out);
        try (Site site = new Site(Path.of("/dev/shm"))) {
            Runtime.getRuntime().addShutdownHook(new Thread(site::close));
            return run(
                    site,
                    rows.stream()
                            .filter(row -> names.isEmpty()
                                    ? !row.name().startsWith(MapRows.LARGE)
                                    : names.contains(row.name()))
                            .toList());
        } catch (CancellationException _) {
            return INTERRUPTED;
        }
    }

    private int run(Site site, List<Row> rows) throws IOException, InterruptedException {
        rows.stream()
                .flatMap(row -> row.entrants().stream())
                .filter(entrant -> isChosen(entrant.deployment().contestant()))
                .flatMap(entrant -> entrant.deployment().lack().stream())
                .distinct()
                .forEach(System.err::println);
        Pace pace = new Pace(rounds, Duration.ofMillis(millis), Duration.ofSeconds(warmingSeconds));
        Contest contest = new Contest(site, pace, this::isChosen, System.err::println);
        String network = site.connectHosts(path);
        System.err.println(network);
        String conditions = conditions() + " " + network;
        List<RowResult> results = new ArrayList<>();
        for (int index = 0; index < rows.size(); index++) {
            RowResult result = contest.play(rows.get(index), rows.subList(index + 1, rows.size()));
            results.add(result);
            System.out.printf(
                    Locale.ROOT,
                    "%n%s, in %.0f s%n%s%n",
                    result.name(),
                    result.seconds(),
                    Tables.figures(List.of(result)));
            // After every row, so that an interrupted run keeps what it has.
            new Report(conditions, results, List.of()).write(out);
        }
        if (!results.isEmpty()) {
            System.out.println(Tables.targets(results));
        }
        if (names.contains(Scale.NAME)) {
            System.out.println(Tables.footprints(Scale.measure(site, out)));
        }
        System.out.println("The results are in " + out);
        return results.stream().allMatch(RowResult::isClean) ? 0 : 1;
    }

    private boolean isChosen(String contestant) {
        return only.isEmpty() || only.contains(contestant);
    }

    private String conditions() throws IOException {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return "%s cores of %s, Linux %s, Java %s; %s rounds of %s ms."
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        processor,
                        System.getProperty("os.version"),
                        System.getProperty("java.version"),
                        rounds,
                        millis);
    }

    private static Collection<String> contestants(List<Row> rows) {
        return rows.stream()
                .flatMap(row -> row.entrants().stream())
                .map(entrant -> entrant.deployment().contestant())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private void requireKnown(String kind, List<String> given, Collection<String> known) {
        for (String name : given) {
            require(
                    known.contains(name),
                    "there is no %s named %s; choose from %s".formatted(kind, name, String.join(", ", known)));
        }
    }

    private void require(boolean condition, String mistake) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), mistake);
        }
    }
}

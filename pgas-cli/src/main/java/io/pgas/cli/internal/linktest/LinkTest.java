package io.pgas.cli.internal.linktest;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.cli.internal.program.Commands;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The program {@code linktest}. */
@Command(
        name = "linktest",
        sortOptions = false,
        showDefaultValues = true,
        description = {
            "Measures the latency and bandwidth from every rank to every other.",
            "A link that is silent for PGAS_TIMEOUT is shown as dead, and the exit status is then 1."
        })
public final class LinkTest implements Callable<Integer> {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;

    @Option(names = "--serial", description = "Measure one link at a time, and not N/2 pairs at once.")
    boolean serial;

    @Option(names = "--warmup", paramLabel = "N", description = "Untimed operations before each measurement.")
    int warmup = 20;

    @Option(names = "--messages", paramLabel = "N", description = "Timed operations in each measurement.")
    int messages = 200;

    @Option(names = "--size", paramLabel = "BYTES", description = "The length of each put, at most 1 GiB.")
    int messageBytes = 65_536;

    @Option(names = "--retest", paramLabel = "N", description = "The slowest links, by each measure, to measure again.")
    int retests = 4;

    @Option(names = "--json", paramLabel = "FILE", description = "Write the data here.")
    @Nullable
    Path json;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a report with heat maps and histograms here.")
    @Nullable
    Path html;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private LinkTest() {}

    /** Runs one rank. */
    public static void main(String[] arguments) {
        System.exit(Commands.withPlainErrors(new CommandLine(new LinkTest())).execute(arguments));
    }

    @Override
    public Integer call() {
        require(warmup >= 0, "--warmup must be 0 or more, not " + warmup);
        require(messages >= 1, "--messages must be 1 or more, not " + messages);
        require(retests >= 0, "--retest must be 0 or more, not " + retests);
        require(
                messageBytes >= 1 && messageBytes <= MAX_MESSAGE_BYTES,
                "--size must be from 1 to " + MAX_MESSAGE_BYTES + ", not " + messageBytes);
        Settings settings = SettingsParser.parse(Setting.fromEnvironment(System.getenv()));
        require(settings.size() > 1, "a link needs two ranks; start it as in: pgas run -n 4 linktest");
        if (settings.rank() == 0) {
            requireWritable(json);
            requireWritable(html);
        }
        return run(new Plan(serial, warmup, messages, messageBytes, retests), settings.timeout());
    }

    /** Reports before closing, which waits a timeout for ranks that are stopped or cut off. */
    private int run(Plan plan, Duration timeout) {
        try (Pgas pgas = Pgas.join()) {
            Findings findings = Survey.conduct(pgas, plan, timeout);
            if (!reports(pgas.rank(), findings)) {
                return 0;
            }
            System.out.print(TextReport.of(findings));
            write(json, findings, JsonReport::of);
            write(html, findings, HtmlReport::of);
            return findings.allAlive() ? 0 : 1;
        }
    }

    /** Rank 0 reports. If at least half the ranks cannot hear from it, so does the lowest of those. */
    private static boolean reports(int rank, Findings findings) {
        return rank == Collections.min(findings.rows().keySet())
                && (rank == 0 || 2 * findings.rows().size() >= findings.size());
    }

    private static void write(@Nullable Path file, Findings findings, Function<Findings, String> report) {
        if (file != null) {
            try {
                Files.writeString(file, report.apply(findings));
            } catch (IOException failure) {
                throw new PgasException("cannot write " + file + ": " + failure, failure);
            }
        }
    }

    /** Finds out now, and not after minutes of measuring. */
    private static void requireWritable(@Nullable Path file) {
        if (file != null) {
            Path place = Files.exists(file) ? file : file.toAbsolutePath().getParent();
            require(
                    place != null && Files.isWritable(place) && !Files.isDirectory(file),
                    "cannot write " + file + "; name a file in a directory that exists and is writable");
        }
    }

    private static void require(boolean condition, String mistake) {
        if (!condition) {
            throw new PgasException(mistake);
        }
    }
}

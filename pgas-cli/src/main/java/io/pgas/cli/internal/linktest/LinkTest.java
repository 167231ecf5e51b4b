package io.pgas.cli.internal.linktest;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The program {@code linktest}. */
public final class LinkTest implements Command {
    private static final int MAX_MESSAGE_BYTES = 1 << 30;

    private LinkTest() {}

    /** Runs one rank. */
    public static void main(String[] arguments) throws InterruptedException {
        System.exit(new LinkTest().execute(List.of(arguments)));
    }

    @Override
    public Syntax syntax() {
        return new Syntax(
                        "linktest",
                        "Measures the latency and bandwidth from every rank to every other.",
                        "A link that is silent for PGAS_TIMEOUT is shown as dead, and the exit status is then 1.")
                .option("--serial", "Measure one link at a time, and not N/2 pairs at once.")
                .option("--warmup N", "Untimed operations before each measurement (default: 20).")
                .option("--messages N", "Timed operations in each measurement (default: 200).")
                .option("--size BYTES", "The length of each put, at most 1 GiB (default: 65536).")
                .option("--retest N", "The slowest links, by each measure, to measure again (default: 4).")
                .option("--json FILE", "Write the data here.")
                .option("--html FILE", "Write a report with heat maps and histograms here.");
    }

    @Override
    public int run(Arguments arguments) {
        int warmup = arguments.number("--warmup", 20);
        int messages = arguments.number("--messages", 200);
        int messageBytes = arguments.number("--size", 65_536);
        int retests = arguments.number("--retest", 4);
        String json = arguments.value("--json");
        String html = arguments.value("--html");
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
        return run(
                new Plan(arguments.has("--serial"), warmup, messages, messageBytes, retests),
                settings.timeout(),
                json,
                html);
    }

    /** Reports before closing, since the JVM then stays for a timeout for ranks that are stopped or cut off. */
    private static int run(Plan plan, Duration timeout, @Nullable String json, @Nullable String html) {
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

    private static void write(@Nullable String file, Findings findings, Function<Findings, String> report) {
        if (file != null) {
            try {
                Files.writeString(Path.of(file), report.apply(findings));
            } catch (IOException failure) {
                throw new PgasException("cannot write " + file + ": " + failure, failure);
            }
        }
    }

    /** Finds out now, and not after minutes of measuring. */
    private static void requireWritable(@Nullable String name) {
        if (name != null) {
            Path file = Path.of(name);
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

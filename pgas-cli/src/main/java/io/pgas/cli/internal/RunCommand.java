package io.pgas.cli.internal;

import io.pgas.cli.internal.launch.Job;
import io.pgas.cli.internal.launch.JobSpec;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs a job on this machine. */
final class RunCommand implements Command {
    private static final int MAX_RANKS = 1024;

    @Override
    public Syntax syntax() {
        return ProgramOptions.addTo(new Syntax(
                        "pgas run",
                        "Runs N ranks of a program on this machine.",
                        "The exit status is 0 only if every rank's is.")
                .option("-n N", "The number of ranks, 1 to 1024. Required.")
                .option(
                        "--transport auto|shm|aeron",
                        "Shared memory where possible (the default), only that, or only Aeron.")
                .option("--hosts H", "Splits the ranks into H blocks: shared memory within one, Aeron between them."));
    }

    @Override
    public int run(Arguments arguments) throws InterruptedException {
        return Job.run(job(arguments));
    }

    static JobSpec job(Arguments arguments) {
        UsageException.unless(arguments.has("-n"), "give the number of ranks, as in -n 4");
        int size = arguments.number("-n", 0);
        UsageException.unless(size >= 1 && size <= MAX_RANKS, "-n must be from 1 to " + MAX_RANKS + ", not " + size);
        Map<String, String> settings = new HashMap<>();
        String transport = arguments.value("--transport", "auto").toLowerCase(Locale.ROOT);
        UsageException.unless(
                List.of("auto", "shm", "aeron").contains(transport),
                "--transport must be auto, shm or aeron, not " + transport);
        if (arguments.has("--transport")) {
            settings.put("PGAS_TRANSPORT", transport);
        }
        if (arguments.has("--hosts")) {
            int hosts = arguments.number("--hosts", 1);
            UsageException.unless(
                    hosts >= 1 && hosts <= size, "--hosts must be from 1 to the " + size + " ranks, not " + hosts);
            UsageException.unless(
                    hosts == 1 || !transport.equals("shm"),
                    "--hosts needs Aeron between the hosts, which --transport shm forbids");
            settings.put("PGAS_HOSTS", Integer.toString(hosts));
        }
        String program = ProgramOptions.program(arguments);
        List<String> words = arguments.operands();
        return new JobSpec(
                size,
                settings,
                arguments.value("-cp", ""),
                arguments.values("-J"),
                program,
                words.subList(1, words.size()));
    }
}

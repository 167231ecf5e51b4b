package io.pgas.cli.internal.service;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.collections.internal.names.Overview;
import io.pgas.internal.config.Settings;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.time.Duration;
import java.util.List;

/** Joins a service as a client, and reports what that client sees. */
public final class StatusCommand implements Command {
    /** Lets a call to an absent rank fail by its own timeout, which tells why. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    @Override
    public Syntax syntax() {
        return ServiceOptions.addTo(new Syntax(
                        "pgas status",
                        "Shows a service's ranks, whether each runs, their copies and memory, and its structures.",
                        "It takes a rank's or a client's settings, and exits with status 0 if it found the service."))
                .option("--timeout TIME", "How long to wait for a rank (default: 5s).")
                .option(
                        "--ready",
                        "Prints only what is missing, and exits with status 1 if any rank, copy or voter is.")
                .option("--json", "Prints JSON.");
    }

    @Override
    public int run(Arguments arguments) {
        Settings settings = ServiceOptions.client(arguments);
        String cluster = String.valueOf(settings.cluster());
        UsageException.unless(
                !arguments.has("--ready") || !arguments.has("--json"),
                "--ready prints no JSON; --json alone has \"ready\"");
        try (RunningRank client = Startup.join(settings)) {
            boolean keepsCopies = client.keepsCopies();
            if (keepsCopies && arguments.has("--ready")) {
                return printProblems(Survey.take(client.size(), client.holders(), settings.timeout())
                        .problems());
            }
            Overview overview = Overview.take(client, settings.timeout().plus(keepsCopies ? Duration.ZERO : SLACK));
            if (arguments.has("--ready")) {
                return printProblems(overview.problems());
            }
            Survey survey = overview.survey();
            if (survey != null) {
                ReplicatedStatus status = new ReplicatedStatus(cluster, overview, survey, client::addressOf);
                System.out.print(arguments.has("--json") ? status.json() : status.table());
            } else {
                DirectStatus status = new DirectStatus(cluster, overview, client::addressOf);
                System.out.print(arguments.has("--json") ? status.json() : status.table());
            }
        }
        return 0;
    }

    private static int printProblems(List<String> problems) {
        problems.forEach(problem -> System.out.println(Tables.printable(problem)));
        return problems.isEmpty() ? 0 : 1;
    }
}

package io.pgas.cli.internal.service;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.internal.config.Settings;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.List;

/** Joins a service as a client, and reports what that client sees. */
public final class StatusCommand implements Command {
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
            if (arguments.has("--ready")) {
                List<String> problems = keepsCopies
                        ? Survey.take(client.size(), client.holders(), settings.timeout())
                                .problems()
                        : Status.of(cluster, client, settings.timeout()).problems();
                problems.forEach(problem -> System.out.println(Tables.printable(problem)));
                return problems.isEmpty() ? 0 : 1;
            }
            if (keepsCopies) {
                ReplicatedStatus status = ReplicatedStatus.of(cluster, client, settings.timeout());
                System.out.print(arguments.has("--json") ? status.json() : status.table());
            } else {
                Status status = Status.of(cluster, client, settings.timeout());
                System.out.print(arguments.has("--json") ? StatusJson.of(status) : StatusTable.of(status));
            }
        }
        return 0;
    }
}

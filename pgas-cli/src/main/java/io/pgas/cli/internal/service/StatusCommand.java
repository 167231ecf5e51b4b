package io.pgas.cli.internal.service;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;

/** Joins a service as a client, and reports what that client sees. */
public final class StatusCommand implements Command {
    @Override
    public Syntax syntax() {
        return ServiceOptions.addTo(new Syntax(
                        "pgas status",
                        "Shows a service's ranks, the route to each, whether it runs, its memory and its structures.",
                        "It takes a rank's or a client's settings, and exits with status 0 if it found the service."))
                .option("--timeout TIME", "How long to wait for a rank (default: 5s).")
                .option("--json", "Prints JSON.");
    }

    @Override
    public int run(Arguments arguments) {
        Settings settings = ServiceOptions.client(arguments);
        try (RunningRank client = Startup.join(settings)) {
            Status status = Status.of(String.valueOf(settings.cluster()), client, settings.timeout());
            System.out.print(arguments.has("--json") ? StatusJson.of(status) : StatusTable.of(status));
        }
        return 0;
    }
}

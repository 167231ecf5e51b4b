package io.pgas.cli.internal.service;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;

/** Joins a service as a client, and sweeps every rank's heap. */
public final class SweepCommand implements Command {
    @Override
    public Syntax syntax() {
        return ServiceOptions.addTo(
                        new Syntax(
                                "pgas sweep",
                                "Recovers the memory that killed processes leaked in a service, while it goes on serving.",
                                "It takes a rank's or a client's settings, and exits with status 0 if nothing stood in its way."))
                .option(
                        "--timeout TIME",
                        "How long to wait for a rank, a stalled operation or another sweep (default: 5s).")
                .option("--json", "Prints JSON.");
    }

    @Override
    public int run(Arguments arguments) {
        Settings settings = ServiceOptions.client(arguments);
        try (RunningRank client = Startup.join(settings)) {
            SweepReport report = new SweepReport(
                    String.valueOf(settings.cluster()),
                    client.keepsCopies() ? "shard" : "rank",
                    ClusterSweep.run(client.keepsCopies() ? client.structures() : client, settings.timeout()));
            System.out.print(arguments.has("--json") ? report.json() : report.table());
            return report.isComplete() ? 0 : 1;
        }
    }
}

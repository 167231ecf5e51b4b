package io.pgas.cli.internal.service;

import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Joins a service as a client, and sweeps every rank's heap. */
@Command(
        name = "sweep",
        description = {
            "Recovers the memory that killed processes leaked in a service, while it goes on serving.",
            "It takes a rank's or a client's settings, and exits with status 0 if nothing stood in its way."
        })
public final class SweepCommand implements Callable<Integer> {
    @Mixin
    ServiceOptions service = new ServiceOptions();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for a rank, a stalled operation or another sweep (default: 5s).")
    String timeout = "5s";

    @Option(names = "--json", description = "Prints JSON.")
    boolean json;

    @Override
    public Integer call() {
        Settings settings = service.client(timeout);
        try (RunningRank client = Startup.join(settings)) {
            SweepReport report =
                    new SweepReport(String.valueOf(settings.cluster()), ClusterSweep.run(client, settings.timeout()));
            System.out.print(json ? report.json() : report.table());
            return report.isComplete() ? 0 : 1;
        }
    }
}

package io.pgas.cli.internal.service;

import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Joins a service as a client, and reports what that client sees. */
@Command(
        name = "status",
        description = {
            "Shows a service's ranks, the route to each, whether it runs, its memory and its structures.",
            "It takes a rank's or a client's settings, and exits with status 0 if it found the service."
        })
public final class StatusCommand implements Runnable {
    @Mixin
    ServiceOptions service = new ServiceOptions();

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait for a rank (default: 5s).")
    String timeout = "5s";

    @Option(names = "--json", description = "Prints JSON.")
    boolean json;

    @Override
    public void run() {
        Settings settings = service.client(timeout);
        try (RunningRank client = Startup.join(settings)) {
            Status status = Status.of(String.valueOf(settings.cluster()), client, settings.timeout());
            System.out.print(json ? StatusJson.of(status) : StatusTable.of(status));
        }
    }
}

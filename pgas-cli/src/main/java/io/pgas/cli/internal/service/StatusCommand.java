package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.host.StoredServices;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
        Settings settings = settings();
        try (RunningRank client = Startup.join(settings)) {
            Status status = Status.of(String.valueOf(settings.cluster()), client, settings.timeout());
            System.out.print(json ? StatusJson.of(status) : StatusTable.of(status));
        }
    }

    /** Turns the settings of a rank, beside which this command is often run, into those of a client on the same host. */
    private Settings settings() {
        Map<Setting, String> values = Setting.fromEnvironment(service.environment());
        values.put(Setting.RANK, "client");
        values.put(Setting.TIMEOUT, timeout);
        values.put(Setting.JMX, "false");
        values.remove(Setting.MODE);
        for (Setting address : List.of(Setting.BIND, Setting.ADVERTISE)) {
            values.computeIfPresent(address, (_, text) -> text.replaceFirst(":\\d+$", ""));
        }
        if (!values.containsKey(Setting.CLUSTER) && !values.containsKey(Setting.SEEDS)) {
            values.put(Setting.CLUSTER, onlyService(Startup.base(SettingsParser.parse(values))));
        }
        return SettingsParser.parse(values);
    }

    private static String onlyService(Path directory) {
        List<String> names = StoredServices.names(directory);
        if (names.size() == 1 || names.contains("default")) {
            return names.size() == 1 ? names.getFirst() : "default";
        }
        throw new PgasException(
                names.isEmpty()
                        ? directory + " holds no service; give --dir, or --cluster and --seeds"
                        : directory + " holds the services " + names + "; choose one with --cluster");
    }
}

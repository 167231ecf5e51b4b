package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.internal.config.LauncherSettings;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.host.StoredServices;
import io.pgas.internal.runtime.Startup;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which service is meant. Each stands for a variable, and overrides it. */
final class ServiceOptions {
    @Option(names = "--cluster", paramLabel = "NAME", description = "The service's name (PGAS_CLUSTER).")
    @Nullable
    String cluster;

    @Option(names = "--dir", paramLabel = "DIR", description = "Where heaps live (PGAS_DIR).")
    @Nullable
    String directory;

    @Option(names = "--seeds", paramLabel = "LIST", description = "host:port of ranks on other hosts (PGAS_SEEDS).")
    @Nullable
    String seeds;

    @Option(names = "--config", paramLabel = "FILE", description = "A properties file of settings (PGAS_CONFIG_FILE).")
    @Nullable
    String file;

    /** Returns this process's environment, with the options over it. */
    Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        override(environment, Setting.CLUSTER.variable(), cluster);
        override(environment, Setting.DIR.variable(), directory);
        override(environment, Setting.SEEDS.variable(), seeds);
        override(environment, Setting.FILE_VARIABLE, file);
        return environment;
    }

    static void override(Map<String, String> environment, String variable, @Nullable String option) {
        if (option != null) {
            environment.put(variable, option);
        }
    }

    /** Turns the settings of a rank, beside which a command is often run, into those of a client on the same host. */
    Settings client(String timeout) {
        Map<Setting, String> values = Setting.givenIn(environment());
        LauncherSettings.completeFromPod(values, environment());
        values.put(Setting.RANK, "client");
        values.put(Setting.TIMEOUT, timeout);
        values.put(Setting.JMX, "false");
        values.remove(Setting.MODE);
        for (Setting address : List.of(Setting.BIND, Setting.ADVERTISE)) {
            values.computeIfPresent(address, (_, text) -> text.replaceFirst("^([^:]*|.*]):\\d+$", "$1"));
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

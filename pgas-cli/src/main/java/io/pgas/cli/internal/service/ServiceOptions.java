package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Syntax;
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

/** The options that say which service is meant. Each stands for a variable, and overrides it. */
final class ServiceOptions {
    private ServiceOptions() {}

    static Syntax addTo(Syntax syntax) {
        return syntax.option("--cluster NAME", "The service's name (PGAS_CLUSTER).")
                .option("--dir DIR", "Where heaps live (PGAS_DIR).")
                .option("--seeds LIST", "host:port of ranks on other hosts (PGAS_SEEDS).")
                .option("--config FILE", "A properties file of settings (PGAS_CONFIG_FILE).");
    }

    /** Returns this process's environment, with the options over it. */
    static Map<String, String> environment(Arguments arguments) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        override(environment, Setting.CLUSTER.variable(), arguments.value("--cluster"));
        override(environment, Setting.DIR.variable(), arguments.value("--dir"));
        override(environment, Setting.SEEDS.variable(), arguments.value("--seeds"));
        override(environment, Setting.FILE_VARIABLE, arguments.value("--config"));
        return environment;
    }

    static void override(Map<String, String> environment, String variable, @Nullable String option) {
        if (option != null) {
            environment.put(variable, option);
        }
    }

    /** Turns the settings of a rank, beside which a command is often run, into those of a client on the same host. */
    static Settings client(Arguments arguments) {
        Map<Setting, String> values = Setting.givenIn(environment(arguments));
        LauncherSettings.completeFromPod(values, environment(arguments));
        values.put(Setting.RANK, "client");
        values.put(Setting.TIMEOUT, arguments.value("--timeout", "5s"));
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

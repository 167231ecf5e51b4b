package io.pgas.cli.internal.service;

import io.pgas.internal.config.Setting;
import java.util.HashMap;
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
}

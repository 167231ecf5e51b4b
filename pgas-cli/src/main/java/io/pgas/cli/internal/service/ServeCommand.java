package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A rank of a service that only holds data. */
public final class ServeCommand implements Command {
    @Override
    public Syntax syntax() {
        return ServiceOptions.addTo(new Syntax(
                        "pgas serve",
                        "Runs a rank of a service that only holds data, until it is told to stop.",
                        "On SIGTERM or SIGINT it answers the calls that it has begun, hands over its shards, and exits with status 0. Its heap stays.",
                        "If its network fails, it exits with status 1, so that it can be restarted."))
                .option("--rank R", "This rank's number (PGAS_RANK).")
                .option("--size N", "The number of ranks (PGAS_SIZE).")
                .option("--bind ADDRESS", "host or host:port to listen on (PGAS_BIND).")
                .option(
                        "--http ADDRESS",
                        "Serves /metrics, /live and /ready at this port of loopback, or at host:port.");
    }

    @Override
    public int run(Arguments arguments) throws InterruptedException {
        Settings settings = settings(arguments);
        String address = arguments.value("--http");
        try (HttpEndpoints http = address == null ? null : new HttpEndpoints(address)) {
            if (http != null) {
                System.out.println("listening on " + http.url());
            }
            return serve(Startup.join(settings), http);
        }
    }

    private static int serve(RunningRank pgas, @Nullable HttpEndpoints http) throws InterruptedException {
        if (http != null) {
            http.onJoined(pgas);
        }
        Runtime.getRuntime().addShutdownHook(Thread.ofPlatform().unstarted(() -> {
            // Being told to stop is how this command succeeds.
            int status = 1;
            try {
                if (http != null) {
                    http.onStopping();
                }
                pgas.close();
                status = pgas.hasNetworkFailed() ? 1 : 0;
            } finally {
                Runtime.getRuntime().halt(status);
            }
        }));
        System.out.println("joined as " + pgas);
        pgas.addMembershipListener(System.out::println);
        Throwable cause = pgas.awaitNetworkFailure();
        // The library logs this too, but the JVM may be gone by then.
        System.err.println("pgas: exiting, because the network has failed");
        cause.printStackTrace();
        return 1;
    }

    private static Settings settings(Arguments arguments) {
        Map<String, String> environment = ServiceOptions.environment(arguments);
        ServiceOptions.override(environment, Setting.RANK.variable(), arguments.value("--rank"));
        ServiceOptions.override(environment, Setting.SIZE.variable(), arguments.value("--size"));
        ServiceOptions.override(environment, Setting.BIND.variable(), arguments.value("--bind"));
        environment.merge(Setting.MODE.variable(), "service", (given, usual) -> given.isBlank() ? usual : given);
        Settings settings = SettingsParser.parse(Setting.fromEnvironment(environment));
        if (!settings.service() || settings.isClient()) {
            throw new PgasException("serve runs a rank of a service; unset PGAS_MODE, and give PGAS_RANK a number");
        }
        return settings;
    }
}

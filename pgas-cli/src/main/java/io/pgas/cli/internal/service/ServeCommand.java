package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A rank of a service that only holds data. */
@Command(
        name = "serve",
        description = {
            "Runs a rank of a service that only holds data, until it is told to stop.",
            "On SIGTERM or SIGINT it answers the calls that it has begun, and exits with status 0. Its heap stays.",
            "If its network fails, it exits with status 1, so that it can be restarted."
        })
public final class ServeCommand implements Callable<Integer> {
    @Mixin
    ServiceOptions service = new ServiceOptions();

    @Option(names = "--rank", paramLabel = "R", description = "This rank's number (PGAS_RANK).")
    @Nullable
    String rank;

    @Option(names = "--size", paramLabel = "N", description = "The number of ranks (PGAS_SIZE).")
    @Nullable
    String size;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "host or host:port to listen on (PGAS_BIND).")
    @Nullable
    String bind;

    @Override
    public Integer call() throws InterruptedException {
        Settings settings = settings();
        RunningRank pgas = Startup.join(settings);
        Runtime.getRuntime().addShutdownHook(Thread.ofPlatform().unstarted(() -> {
            // Being told to stop is how this command succeeds.
            int status = 1;
            try {
                pgas.close();
                status = pgas.hasNetworkFailed() ? 1 : 0;
            } finally {
                Runtime.getRuntime().halt(status);
            }
        }));
        System.out.println("joined as " + pgas);
        pgas.addMembershipListener(System.out::println);
        sweepAfterRestart(pgas, settings.timeout());
        Throwable cause = pgas.awaitNetworkFailure();
        // The library logs this too, but the JVM may be gone by then.
        System.err.println("pgas: exiting, because the network has failed");
        cause.printStackTrace();
        return 1;
    }

    /** The last incarnation may have been killed. Other threads serve meanwhile, and go on whatever happens here. */
    private static void sweepAfterRestart(RunningRank pgas, Duration patience) {
        try {
            if (pgas.route(pgas.rank()).heap() instanceof FormattedHeap heap && heap.incarnation() > 1) {
                Tally tally = HeapSweep.run(heap, patience);
                System.out.println("swept the heap and recovered " + Tables.bytes(tally.get(Tally.Item.BYTES)));
                tally.obstacles().forEach(obstacle -> System.out.println("the sweep was incomplete: " + obstacle));
            }
        } catch (RuntimeException failure) {
            System.out.println("the heap was not swept: " + failure.getMessage());
        }
    }

    private Settings settings() {
        Map<String, String> environment = service.environment();
        ServiceOptions.override(environment, Setting.RANK.variable(), rank);
        ServiceOptions.override(environment, Setting.SIZE.variable(), size);
        ServiceOptions.override(environment, Setting.BIND.variable(), bind);
        environment.merge(Setting.MODE.variable(), "service", (given, usual) -> given.isBlank() ? usual : given);
        Settings settings = SettingsParser.parse(Setting.fromEnvironment(environment));
        if (!settings.service() || settings.isClient()) {
            throw new PgasException("serve runs a rank of a service; unset PGAS_MODE, and give PGAS_RANK a number");
        }
        return settings;
    }
}

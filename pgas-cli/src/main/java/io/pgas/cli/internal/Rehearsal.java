package io.pgas.cli.internal;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.program.RankMain;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Does once what the launcher and every rank do as they start, so that the script can archive the classes it takes. */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) throws InterruptedException {
        new PgasCommand().execute(List.of("run", "-n", "1", Program.class.getName()));
        RankMain.main(new String[] {Program.class.getName()});
        for (PgasConfig.Transport transport : List.of(PgasConfig.Transport.SHM, PgasConfig.Transport.AERON)) {
            try (LocalCluster cluster =
                    LocalCluster.start(2, config -> config.transport(transport).timeout(Duration.ofSeconds(5)))) {
                cluster.run(Rehearsal::exercise);
            }
        }
    }

    private static void exercise(Pgas pgas) {
        GlobalPtr word = pgas.broadcast(0, pgas.attach(Long.BYTES).pointer());
        pgas.memory().putLong(word, pgas.memory().getLong(word));
        pgas.memory().getAndAddLong(word, 1);
        pgas.memory().compareAndExchangeLong(word, 0, 1);
        pgas.allGather(word);
        pgas.barrier();
        pgas.close();
    }

    /** Joins nothing, since the environment of a build may name a real cluster. */
    static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            System.out.printf(
                    Locale.ROOT,
                    "rehearsing among %d variables, take %.1f%n",
                    System.getenv().size(),
                    1.0);
        }
    }
}
